#include "storage.hpp"

#include <cuda_runtime_api.h>

#include <cinttypes>
#include <cstdlib>

namespace cukeel::detail {

Storage::~Storage() {
  if (block_.data == nullptr) return;
  if (allocator_ != nullptr) {
    allocator_->release(block_.data);
  } else if (is_cuda_) {
    // This fails only once the context is lost, and the memory with it.
    static_cast<void>(cudaFree(block_.data));
  } else {
    std::free(block_.data);
  }
}

Status Storage::allocate(const char* operation, std::int64_t bytes) {
  if (bytes == 0) return {};
  const auto size = static_cast<std::size_t>(bytes);
  void* memory = nullptr;
  if (allocator_ != nullptr) {
    memory = allocator_->allocate(size);
  } else if (is_cuda_) {
    const Status status = cuda_status(operation, cudaMalloc(&memory, size));
    if (!status.ok() && status.code() != StatusCode::out_of_memory) return status;
  } else {
    memory = std::malloc(size);
  }
  if (memory == nullptr) {
    return Status::failure(StatusCode::out_of_memory, "%s: could not allocate %" PRId64 " bytes",
                           operation, bytes);
  }
  block_ = {static_cast<std::byte*>(memory), bytes};
  if (is_aligned(memory, storage_alignment)) return {};
  return Status::failure(StatusCode::invalid_argument,
                         "%s: allocator returned memory that is not aligned to %" PRId64 " bytes",
                         operation, storage_alignment);
}

}  // namespace cukeel::detail
