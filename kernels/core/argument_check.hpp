// Validation of an operation's arguments, before anything is written.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cinttypes>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cukeel/executor.hpp>
#include <cukeel/span.hpp>
#include <cukeel/status.hpp>
#include <initializer_list>
#include <type_traits>

#include "core/cuda_status.hpp"
#include "core/portable.hpp"

namespace cukeel::detail {

/// Runs checks in order and keeps the first failure, so that callers need only one early return:
///
///     ArgumentCheck check("scale", executor);
///     const auto count = check.element_count({{"rows", rows}, {"columns", columns}});
///     check.array("x", x, count);
///     check.array("y", y, count);
///     CUKEEL_RETURN_IF_FAILED(check.status());
///
/// Inlined at every call, the checks would take longer to compile than some of the kernels.
class ArgumentCheck {
 public:
  struct Extent {
    const char* name;
    std::int64_t value;
  };

  [[gnu::noinline]] ArgumentCheck(const char* operation, Executor executor)
      : operation_(operation), executor_(executor) {}

  [[nodiscard]] const char* operation() const { return operation_; }
  [[nodiscard]] Executor executor() const { return executor_; }
  [[nodiscard]] const Status& status() const { return status_; }

  /// The printf-style message starts with the argument's name.
  [[gnu::format(printf, 3, 4)]] void require(bool condition, const char* format, ...) {
    if (condition || !status_.ok()) return;
    std::array<char, 256> cause{};
    std::va_list values;
    va_start(values, format);
    std::vsnprintf(cause.data(), cause.size(), format, values);
    va_end(values);
    status_ = Status::failure(StatusCode::invalid_argument, "%s: %s", operation_, cause.data());
  }

  /// The product of the extents, or 0 after a failure.
  [[gnu::noinline]] std::int64_t element_count(std::initializer_list<Extent> extents) {
    // Leaves room to turn any count into bytes.
    constexpr std::int64_t limit = std::int64_t{1} << 56;
    std::int64_t nonzero_product = 1;
    bool empty = false;
    for (const auto& [name, value] : extents) {
      require(value >= 0, "%s is %" PRId64 "; it must not be negative", name, value);
      require(value <= limit / nonzero_product,
              "%s is %" PRId64 ", which makes more than 2^56 elements", name, value);
      if (!status_.ok()) return 0;
      empty |= value == 0;
      nonzero_product *= greater<std::int64_t>(value, 1);
    }
    return empty ? 0 : nonzero_product;
  }

  /// Checks length, pointer and residence. A non-const array is an output: it overlaps no other.
  template <typename T>
  void array(const char* name, Span<T> span, std::int64_t count) {
    const UntypedSpan untyped{span.data, span.size, sizeof(T), alignof(T), !std::is_const_v<T>};
    check_array(name, untyped, count);
  }

  /// As array(), but `{}` leaves it out. Either way, `span.size > 0` then tells whether to use it.
  template <typename T>
  void optional_array(const char* name, Span<T> span, std::int64_t count) {
    if (span.size != 0) array(name, span, count);
  }

  /// Scratch memory, which may be larger than needed.
  [[gnu::noinline]] void workspace(Span<std::byte> span, std::int64_t needed,
                                   std::size_t alignment) {
    if (needed == 0) return;
    require(span.size >= needed, "workspace has %" PRId64 " bytes; this call needs %" PRId64,
            span.size, needed);
    require(is_aligned(span.data, alignment), "workspace is not aligned to %zu bytes", alignment);
    array("workspace", Span<std::byte>(span.data, needed), needed);
  }

 private:
  struct Region {
    const char* name;
    std::uintptr_t begin;
    std::uintptr_t end;
    bool written;
  };

  struct UntypedSpan {
    const void* data;
    std::int64_t size;
    std::size_t element_bytes;
    std::size_t alignment;
    bool written;
  };

  [[gnu::noinline]] void check_array(const char* name, const UntypedSpan& span,
                                     std::int64_t count) {
    require(span.size == count, "%s has %" PRId64 " elements; the shape needs %" PRId64, name,
            span.size, count);
    require(span.size >= 0, "%s has a negative size", name);
    if (!status_.ok() || count == 0) return;
    require(span.data != nullptr, "%s is a null pointer", name);
    require(is_aligned(span.data, span.alignment), "%s is not aligned to its %zu-byte elements",
            name, span.alignment);
    const auto begin = reinterpret_cast<std::uintptr_t>(span.data);
    require_disjoint(
        {name, begin, begin + static_cast<std::size_t>(count) * span.element_bytes, span.written});
    if (status_.ok() && executor_.is_cuda() && !executor_.trusts_arrays()) {
      require_on_device(name, span.data);
    }
  }

  void require_disjoint(const Region& region) {
    for (std::size_t index = 0; index < region_count_; ++index) {
      const Region& other = regions_[index];
      const bool overlap = region.begin < other.end && other.begin < region.end;
      if (overlap && (region.written || other.written)) {
        require(false, "%s overlaps %s; an output needs memory of its own", region.name,
                other.name);
      }
    }
    if (region_count_ < regions_.size()) regions_[region_count_++] = region;
  }

  // A kernel that touched ordinary host memory would take the whole CUDA context down with it.
  void require_on_device(const char* name, const void* pointer) {
    cudaPointerAttributes attributes{};
    status_ = cuda_status(operation_, cudaPointerGetAttributes(&attributes, pointer));
    if (!status_.ok() || attributes.type != cudaMemoryTypeUnregistered) return;

    int reads_host_memory = 0;
    status_ = device_attribute(operation_, cudaDevAttrPageableMemoryAccess, reads_host_memory);
    // Memory that a graph allocates is not mapped yet while the graph is being captured.
    auto capture = cudaStreamCaptureStatusNone;
    if (status_.ok()) {
      status_ = cuda_status(operation_, cudaStreamIsCapturing(executor_.stream(), &capture));
    }
    require(reads_host_memory != 0 || capture != cudaStreamCaptureStatusNone,
            "%s is in host memory, but the executor is a CUDA stream", name);
  }

  const char* operation_;
  Executor executor_;
  Status status_;
  std::array<Region, 16> regions_{};
  std::size_t region_count_ = 0;
};

}  // namespace cukeel::detail
