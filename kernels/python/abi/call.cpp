#include "call.hpp"

#include <array>
#include <cinttypes>
#include <cstring>

namespace cukeel::abi {
namespace {

constexpr int most_fields = 64;  // One for each bit of taken_.

Executor executor_of(const Description* description, const Placement* placement) {
  const std::int64_t where = placement->stream_or_threads;
  if (description->device < 0) return Executor::cpu(static_cast<int>(where));
  auto* stream = reinterpret_cast<CUstream_st*>(where);  // NOLINT(performance-no-int-to-ptr)
  return Executor::cuda(stream).trusting_arrays();
}

const char* name_of(Kind kind) {
  constexpr std::array names{"float32", "float64", "float16", "bfloat16", "int32",
                             "int64",   "uint8",   "none",    "integer",  "real"};
  const auto index = static_cast<std::size_t>(kind);
  return index < names.size() ? names[index] : "unknown";
}

}  // namespace

Call::Call(const Description* description, const Placement* placement)
    : count_(static_cast<int>(description->count)),
      labels_(reinterpret_cast<const Label*>(description + 1)),
      values_(reinterpret_cast<const std::int64_t*>(labels_ + count_)),
      addresses_(reinterpret_cast<void* const*>(placement + 1)),
      executor_(executor_of(description, placement)) {}

int Call::find(const char* name) const {
  for (int index = 0; index < count_ && index < most_fields; ++index) {
    const char* label = labels_[index].name;
    if (*label == *name && std::strncmp(label, name, sizeof(Label::name)) == 0) return index;
  }
  return -1;
}

int Call::take(const char* name, Kind kind) {
  const int index = find(name);
  const Kind given = index < 0 ? kind : labels_[index].kind;
  if (index >= 0 && (given == kind || (given == Kind::none && kind < Kind::none))) {
    taken_ |= std::uint64_t{1} << index;
    return given == kind ? index : -1;
  }
  if (refused_name_ == nullptr) {
    refused_name_ = name;
    wanted_kind_ = kind;
  }
  return -1;
}

std::int64_t Call::integer(const char* name) {
  const int index = take(name, Kind::integer);
  return index < 0 ? 0 : values_[index];
}

double Call::real(const char* name) {
  double value = 0;
  const int index = take(name, Kind::real);
  if (index >= 0) std::memcpy(&value, values_ + index, sizeof value);
  return value;
}

Span<void> Call::array(const char* name, Kind kind) {
  const int index = take(name, kind);
  if (index < 0) return {};
  return {addresses_[labels_[index].slot], values_[index]};
}

Status Call::first_fault() const {
  if (refused_name_ != nullptr) {
    const int index = find(refused_name_);
    if (index < 0)
      return Status::failure(StatusCode::invalid_argument,
                             "cukeel_kernels: the field %s is missing", refused_name_);
    const Kind given = labels_[index].kind;
    return Status::failure(StatusCode::invalid_argument,
                           "cukeel_kernels: the field %s is %s (code %" PRId64 "); it must be %s",
                           refused_name_, name_of(given), static_cast<std::int64_t>(given),
                           name_of(wanted_kind_));
  }
  for (int index = 0; index < count_; ++index) {
    if (index >= most_fields || (taken_ >> index & 1) == 0) {
      return Status::failure(StatusCode::invalid_argument,
                             "cukeel_kernels: the field %.24s is not the kernel's",
                             labels_[index].name);
    }
  }
  return {};
}

}  // namespace cukeel::abi
