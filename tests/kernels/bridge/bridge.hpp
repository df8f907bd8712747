// Lets the Python tests call the C++ API. Arguments travel by name and carry their type, so a
// wrapper is one expression and cannot drift from a ctypes signature.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cukeel/executor.hpp>
#include <cukeel/span.hpp>
#include <cukeel/status.hpp>
#include <stdexcept>
#include <string>

namespace bridge {

/// Mirrored by Argument in library.py.
struct Argument {
  const char* name = "";
  void* data = nullptr;
  std::int64_t integer = 0;  ///< An array's length, or an integer's value.
  double real = 0;
  std::int64_t item_bytes = 0;  ///< 0 unless an array.

  template <typename T>
  operator cukeel::Span<T>() const {
    if (item_bytes != 0 && item_bytes != sizeof(T)) {
      throw std::invalid_argument(std::string(name) + " has the wrong element type");
    }
    return {static_cast<T*>(data), integer};
  }
};

/// Mirrored by Call in library.py.
struct Call {
  const Argument* arguments;
  std::int64_t argument_count;
  std::int64_t is_cuda;
  CUstream_st* stream;
  std::int64_t result;  ///< For a wrapper that returns a size or a handle.
  char message[512];

  [[nodiscard]] cukeel::Executor executor() const {
    return is_cuda != 0 ? cukeel::Executor::cuda(stream) : cukeel::Executor::cpu();
  }

  [[nodiscard]] bool has(const char* name) const { return find(name) != nullptr; }

  /// Converts to any Span; an array that was not passed becomes `{}`.
  Argument operator[](const char* name) const { return has(name) ? *find(name) : Argument{}; }

  [[nodiscard]] std::int64_t integer(const char* name) const { return required(name).integer; }
  [[nodiscard]] double real(const char* name) const { return required(name).real; }
  [[nodiscard]] float real32(const char* name) const { return static_cast<float>(real(name)); }

 private:
  [[nodiscard]] const Argument* find(const char* name) const {
    for (std::int64_t index = 0; index < argument_count; ++index) {
      if (std::strcmp(arguments[index].name, name) == 0) return &arguments[index];
    }
    return nullptr;
  }

  [[nodiscard]] const Argument& required(const char* name) const {
    if (!has(name)) throw std::invalid_argument(std::string(name) + " was not passed");
    return *find(name);
  }
};

/// Returns the StatusCode, or -1 when the test itself is at fault.
inline int invoke(cukeel::Status (*wrapper)(Call&), Call& call) {
  try {
    const cukeel::Status status = wrapper(call);
    std::snprintf(call.message, sizeof(call.message), "%s", status.message());
    return static_cast<int>(status.code());
  } catch (const std::exception& error) {
    std::snprintf(call.message, sizeof(call.message), "%s", error.what());
    return -1;
  }
}

}  // namespace bridge

/// Defines what Python calls as `name`. The body follows, sees `call` and returns a Status.
#define BRIDGE_FUNCTION(name)                                                       \
  static cukeel::Status wrap_##name(bridge::Call& call);                            \
  extern "C" [[gnu::visibility("default")]] int bridge_##name(bridge::Call* call) { \
    return bridge::invoke(wrap_##name, *call);                                      \
  }                                                                                 \
  static cukeel::Status wrap_##name([[maybe_unused]] bridge::Call& call)
