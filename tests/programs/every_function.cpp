// Calls every NVTX function with zeros and null pointers. The test writes "declared.inc" from
// NVIDIA's headers: an #include for each header, and FUNCTIONS, with a CALL for each function.
#include "declared.inc"

template <typename Result, typename... Arguments>
static void call_with_zeros(Result (*function)(Arguments...)) {
    function(Arguments{}...);
}

#define CALL(function) call_with_zeros(function);

int main() {
    FUNCTIONS
    nvtxRangePushA("afterwards");
    nvtxRangePop();
}
