#include <rangekeeper_cuda.h>

int main() {
    rangekeeper_cuda_selection all = {sizeof all, 0, nullptr, 0, 0, 0};
    return rangekeeper_cuda_select(&all) + rangekeeper_cuda_end(rangekeeper_cuda_begin("span", nullptr));
}
