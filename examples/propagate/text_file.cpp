#include "text_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <utility>

namespace {

constexpr std::string_view blanks = " \t";
constexpr auto none = std::string_view::npos;

std::string read_whole(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) throw std::runtime_error(path + ": " + std::strerror(errno));
  std::string text;
  std::array<char, 65536> block{};
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
  }
  const int error = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  if (error != 0) throw std::runtime_error(path + ": " + std::strerror(error));
  return text;
}

std::string_view trimmed(std::string_view text, std::string_view padding = blanks) {
  const std::size_t first = text.find_first_not_of(padding);
  if (first == none) return {};
  return text.substr(first, text.find_last_not_of(padding) - first + 1);
}

/// The line with its quoted text blotted out, for searches that must not look inside it.
std::string unquoted(std::string_view line) {
  std::string plain(line);
  for (std::size_t open = plain.find('"'); open != none; open = plain.find('"', open)) {
    const std::size_t close = plain.find('"', open + 1);
    if (close == none) break;
    plain.replace(open, close + 1 - open, close + 1 - open, '_');
  }
  return plain;
}

/// 5% must not pass for 5, nor a line that starts with a spreadsheet's error for a comment.
std::string_view without_comment(std::string_view line) {
  constexpr std::array<std::string_view, 7> errors{"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                                   "#NAME?", "#NUM!", "#NULL!"};
  for (std::size_t at = line.find_first_of("#%"); at != none;
       at = line.find_first_of("#%", at + 1)) {
    const auto starts_here = [&](std::string_view text) {
      return line.substr(at, text.size()) == text;
    };
    const bool follows_digit = at > 0 && line[at - 1] >= '0' && line[at - 1] <= '9';
    if (!follows_digit && std::none_of(errors.begin(), errors.end(), starts_here)) {
      line = line.substr(0, at);
    }
  }
  return line.substr(0, line.find("//"));
}

/// Whatever follows the first field separates them all. Thus "1;2;0,5" has three fields, and its
/// decimal comma is an error, not a fourth.
std::string_view separators_of(std::string_view line) {
  const std::size_t mark = unquoted(line).find_first_of(",;|\t");
  if (mark == none) return blanks;
  const std::string_view lead = trimmed(line.substr(0, mark));
  const bool is_numbers = lead.find_first_not_of("0123456789.eE+- ") == none;
  if (is_numbers && (line[mark] == '\t' || lead.find(' ') != none)) return blanks;
  return line.substr(mark, 1);
}

void split(std::string_view line, std::string_view separators,
           std::vector<std::string_view>& fields) {
  fields.clear();
  const std::string plain = unquoted(line);
  for (std::size_t begin = 0; begin <= line.size();) {
    const std::size_t end = std::min(plain.find_first_of(separators, begin), line.size());
    const std::string_view field = trimmed(line.substr(begin, end - begin), " \t\"");
    if (!field.empty() || separators != blanks) fields.push_back(field);
    begin = end + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

/// NetworkX ends each line with the edge's attributes, as in {} or {'weight': 2.5}.
std::string_view weight_among(std::string_view attributes) {
  constexpr std::string_view key = "'weight':";
  const std::size_t at = attributes.find(key);
  if (at == none) return "1";
  const std::string_view rest = attributes.substr(at + key.size());
  return trimmed(rest.substr(0, rest.find_first_of(",}")));
}

std::optional<double> parse_real(std::string_view field) {
  const std::string text(field);
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') return std::nullopt;
  return value;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

TextFile::TextFile(std::string path) : path_(std::move(path)), text_(read_whole(path_)) {
  if (text_.rfind("\xEF\xBB\xBF", 0) == 0) text_.erase(0, 3);
  if (text_.rfind("\x1F\x8B", 0) == 0) fail("the file is compressed; unpack it with gunzip");
  if (text_.rfind("\xFF\xFE", 0) == 0 || text_.rfind("\xFE\xFF", 0) == 0) {
    fail("the file is UTF-16; save it as UTF-8");
  }
  if (const std::size_t zero = text_.find('\0'); zero != none) {
    line_ += std::count(text_.data(), text_.data() + zero, '\n');
    fail("there is a zero byte, so this is not UTF-8 text");
  }

  while (fields_.empty() && position_ < text_.size()) split(take_line(), blanks, fields_);
  for (const std::string_view word : fields_) banner_.push_back(lower_case(word));
  line_ = std::max<std::int64_t>(lines_taken_, 1);
  position_ = 0;
  lines_taken_ = 0;
}

std::string_view TextFile::take_line() {
  const std::string_view rest = std::string_view(text_).substr(position_);
  const std::size_t length = std::min(rest.find_first_of("\r\n"), rest.size());
  position_ += length + (rest.substr(length, 2) == "\r\n" ? 2 : 1);
  ++lines_taken_;
  return rest.substr(0, length);
}

bool TextFile::next_line() {
  fields_.clear();
  while (fields_.empty() && position_ < text_.size()) {
    std::string_view line = take_line();
    line = line.substr(0, without_comment(unquoted(line)).size());
    line_ = lines_taken_;
    if (const std::size_t brace = line.find(" {"); brace != none && trimmed(line).back() == '}') {
      split(line.substr(0, brace), blanks, fields_);
      fields_.push_back(weight_among(line.substr(brace)));
      continue;
    }
    // Under a header with tabs, a cell may be empty or hold blanks.
    const std::string_view separators = has_tab_header_ ? "\t" : separators_of(line);
    split(line, separators, fields_);
    if (!fields_.empty() && !has_fields_) has_tab_header_ = separators == "\t" && !is_number(0);
    has_fields_ |= !fields_.empty();
  }
  return !fields_.empty();
}

bool TextFile::is_number(std::size_t field) const { return parse_real(fields_[field]).has_value(); }

double TextFile::real(std::size_t field, const char* what) const {
  const std::string name = std::string("the ") + what;
  if (field >= fields_.size() || fields_[field].empty()) fail(name + " is missing");
  const std::optional<double> value = parse_real(fields_[field]);
  if (value && std::isfinite(*value)) return *value;
  const bool has_comma = fields_[field].find(',') != none;
  fail(name + " " + quoted(field) + " is not a finite number" +
       (has_comma ? "; write it without commas, and with a decimal point" : ""));
}

std::int64_t TextFile::whole(std::size_t field, const char* what, std::int64_t lowest,
                             std::int64_t highest) const {
  const std::string_view text = field < fields_.size() ? fields_[field] : std::string_view{};
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  bool is_whole = error == std::errc{} && end == text.data() + text.size();
  if (!is_whole) {
    constexpr double exact_limit = 0x1p53;
    const double written = real(field, what);
    is_whole = written == std::floor(written) && std::abs(written) < exact_limit;
    if (is_whole) value = static_cast<std::int64_t>(written);
  }
  if (is_whole && value >= lowest && value <= highest) return value;
  fail(std::string("the ") + what + " " + quoted(field) + " is not a whole number from " +
       std::to_string(lowest) + " to " + std::to_string(highest));
}

std::string TextFile::quoted(std::size_t field) const {
  constexpr std::size_t longest = 40;
  const std::string_view text = fields_[field];
  return "'" + std::string(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

void TextFile::fail(const std::string& cause) const {
  throw std::runtime_error(path_ + ", line " + std::to_string(line_) + ": " + cause);
}
