/* Each way in which an indirect branch can reach a function, and one function that none reaches. */
#define APART __attribute__((noinline, noclone))

void take(int (*function)(void));
volatile int places[8];

static int in_a_table(void) { return 1; }
static int handed_out(void) { return 2; }
APART static int only_called(void) { return places[0]; }

int (*const table[])(void) = {in_a_table};

#define CASE(number) \
    case number: places[number % 8] = 3 * number; break;
#define CASES(tens) CASE(tens##0) CASE(tens##1) CASE(tens##2) CASE(tens##3) CASE(tens##4) CASE(tens##5) CASE(tens##6) CASE(tens##7)

APART static void switching(int choice) {
    switch (choice) { CASES(1) CASES(2) CASES(3) CASES(4) }
}

void exported(void) {
    take(handed_out);
    switching(only_called());
}
