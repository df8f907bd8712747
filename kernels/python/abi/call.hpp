// The C ABI between the Python package and the kernels. Both ship in one wheel, so it is private.
//
// An operation takes one block of 8-byte fields, which Python packs in a fraction of the time that
// ctypes takes to convert as many arguments, and returns a cukeel::StatusCode. The fields are the
// kernel's parameters in their order, with each struct spread out, and sorted into integers, reals
// and arrays. So the kernels' headers are the only description of an operation.
#pragma once

#include <cstdint>
#include <cukeel/executor.hpp>
#include <cukeel/span.hpp>
#include <cukeel/status.hpp>
#include <tuple>
#include <type_traits>

namespace cukeel::abi {

/// What comes before the fields.
struct Header {
  std::int64_t integers, reals, arrays;
  std::int64_t device;  ///< A GPU's ordinal, or -1 for the CPU.
  CUstream_st* stream;
  std::int64_t threads;  ///< As for Executor::cpu.
};

enum class Dtype : std::int64_t { float32, float64, float16, bfloat16 };

/// Reads the fields of one call, and hands them to a kernel.
class Call {
 public:
  Call(const Header* header, Executor executor)
      : executor_(executor),
        integers_(header + 1, header->integers),
        reals_(integers_.end(), header->reals),
        arrays_(reals_.end(), header->arrays) {}

  template <typename T>
  T take() {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(reals_.pop());
    } else if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(integers_.pop());  // NOLINT(performance-no-int-to-ptr)
    } else if constexpr (std::is_scalar_v<T>) {
      return static_cast<T>(integers_.pop());
    } else if constexpr (std::is_aggregate_v<T>) {
      return take_members<T>(0);
    } else {
      const Span<void> array = arrays_.pop();
      return {static_cast<decltype(T::data)>(array.data), array.size};
    }
  }

  template <typename... Parameters>
  Status invoke(Status (*kernel)(Executor, Parameters...)) {
    // Braces fix the order of evaluation, which a function call leaves open.
    const std::tuple arguments{executor_, take<std::decay_t<Parameters>>()...};
    if (integers_.left != 0 || reals_.left != 0 || arrays_.left != 0) {
      return Status::failure(StatusCode::invalid_argument,
                             "cukeel_kernels: the fields are not the kernel's parameters");
    }
    return std::apply(kernel, arguments);
  }

 private:
  template <typename Field>
  struct Queue {
    Queue(const void* first, std::int64_t count)
        : next(static_cast<const Field*>(first)), left(count) {}
    Field pop() { return left-- > 0 ? *next++ : Field{}; }
    [[nodiscard]] const Field* end() const { return next + left; }

    const Field* next;
    std::int64_t left;
  };

  /// Becomes whichever member it initialises.
  struct Member {
    Call* call;
    template <typename T>
    operator T() const {
      return call->take<T>();
    }
  };

  /// Adds an initialiser for as long as T has room for another. The int prefers this overload.
  template <typename T, typename... Members, typename = decltype(T{Members{}..., Member{}})>
  T take_members(int, Members... members) {
    return take_members<T>(0, members..., Member{this});
  }
  template <typename T, typename... Members>
  T take_members(long, Members... members) {
    return {members...};
  }

  Executor executor_;
  Queue<std::int64_t> integers_;
  Queue<double> reals_;
  Queue<Span<void>> arrays_;
};

template <auto kernel>
Status invoke(Call& call) {
  return call.invoke(kernel);
}

/// Runs the operation on the header's device, and keeps a failure for cukeel_last_error().
int run(const Header* header, Status (*operation)(Call&));

/// `allowed` lists the dtypes that the call takes.
Status unknown_dtype(const char* name, Dtype dtype, const char* allowed);

}  // namespace cukeel::abi
