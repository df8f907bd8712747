// Bytes from a file that may be damaged. Every read is checked against their end.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cukeel::inspect {

/// Its text completes the sentence "The file ...".
struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void damaged(const std::string& symptom) {
  throw Unreadable("is truncated or damaged: " + symptom);
}

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool contains(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

/// The number that `text` starts with, or 0. Only as many digits count as cannot overflow.
inline std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  text = text.substr(0, 18);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// A view that knows what it shows, so that a read past its end can say what is cut short.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::string_view data, const char* name) : data_(data), name_(name) {}

  std::string_view view() const { return data_; }
  std::uint64_t size() const { return data_.size(); }

  Bytes slice(std::uint64_t offset, std::uint64_t length, const char* name) const {
    if (offset > size() || length > size() - offset) {
      damaged(std::string(name) + " is cut short");
    }
    return {data_.substr(offset, length), name};
  }

  Bytes from(std::uint64_t offset) const { return slice(offset, size() - offset, name_); }

  /// A string that ends with a zero byte.
  std::string_view string_at(std::uint64_t offset) const {
    const std::string_view rest = from(offset).view();
    return slice(offset, rest.find('\0'), name_).view();
  }

  // Every format read here is little-endian, like every machine that CUDA runs on.
  std::uint32_t u32(std::uint64_t offset) const { return read<std::uint32_t>(offset); }
  std::uint64_t u64(std::uint64_t offset) const { return read<std::uint64_t>(offset); }

  template <typename Record>
  Record read(std::uint64_t offset) const {
    Record record;
    const std::string_view source = slice(offset, sizeof record, name_).view();
    std::memcpy(&record, source.data(), source.size());
    return record;
  }

 private:
  std::string_view data_;
  const char* name_ = "a table";
};

}  // namespace cukeel::inspect
