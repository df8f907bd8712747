// Reports which release each part of this program really came from.
#include <cuda_runtime_api.h>
#include <link.h>

#include <cstdio>
#include <cstring>

void describe_cuda_source();

namespace {

int print_if_runtime(dl_phdr_info* library, std::size_t /*size*/, void* /*context*/) {
  if (std::strstr(library->dlpi_name, "libcudart") != nullptr) {
    std::printf(" %s", library->dlpi_name);
  }
  return 0;
}

}  // namespace

int main() {
  describe_cuda_source();
  int version = 0;
  cudaRuntimeGetVersion(&version);
  std::printf("cxx_headers %d.%d\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  std::printf("runtime %d.%d\nloaded", version / 1000, version % 1000 / 10);
  dl_iterate_phdr(print_if_runtime, nullptr);
  std::printf("\n");
}
