#include <condition_variable>
#include <cstdio>
#include <sstream>

__global__ void mark(int* flag) { *flag = 1; }

// Never called. It needs symbols that differ between releases of libstdc++ and of the runtime.
void launch_when_woken(std::condition_variable& woken, std::unique_lock<std::mutex>& lock) {
  std::ostringstream log;
  woken.wait(lock);
  mark<<<1, 1>>>(nullptr);
}

void describe_cuda_source() {
  std::printf("nvcc %d.%d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
  std::printf("cuda_headers %d.%d\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  std::printf("dialect %ld\n", __cplusplus / 100 % 100);
  std::printf("host %d\narchitectures", __GNUC__);
  for (const int architecture : {__CUDA_ARCH_LIST__}) std::printf(" %d", architecture / 10);
  std::printf("\n");
}
