#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Reads lines of fields as editors and spreadsheets save them: with any line ending, a byte-order
/// mark, quotes, and blank or comment lines. Errors are thrown, and name the line.
class TextFile {
 public:
  explicit TextFile(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// The words of the first line that is not blank, even if it is a comment, in lower case.
  [[nodiscard]] const std::vector<std::string>& banner() const { return banner_; }

  /// Moves to the next line that has fields; false at the end of the file.
  bool next_line();
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }

  [[nodiscard]] bool is_number(std::size_t field) const;
  /// A finite number. `what` names the field in an error.
  [[nodiscard]] double real(std::size_t field, const char* what) const;
  /// A whole number from `lowest` to `highest`, also when written as 3.0 or 3e0.
  [[nodiscard]] std::int64_t whole(std::size_t field, const char* what, std::int64_t lowest,
                                   std::int64_t highest) const;

  /// Blames the current line or, before the first call of next_line(), the banner's.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string_view take_line();
  [[nodiscard]] std::string quoted(std::size_t field) const;

  std::string path_;
  std::string text_;
  std::vector<std::string> banner_;
  std::size_t position_ = 0;
  std::int64_t lines_taken_ = 0;
  std::int64_t line_ = 1;
  bool has_fields_ = false;  ///< Whether any line so far had some.
  bool has_tab_header_ = false;
  std::vector<std::string_view> fields_;
};

std::string lower_case(std::string_view text);
