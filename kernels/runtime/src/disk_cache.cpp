// An entry is a checksum of 16 hexadecimal digits and then fields, each as "<length>:<bytes>": the
// key, the image, the log, and a name and a symbol for each kernel.
#include "disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "source.hpp"

namespace cukeel::detail {
namespace {

constexpr std::string_view versioned_folder = "/kernels-v1/";
constexpr std::size_t digest_length = 16;

/// 64-bit FNV-1a.
std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
  std::array<char, digest_length + 1> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, hash);
  return digits.data();
}

std::string field(std::string_view bytes) {
  return std::to_string(bytes.size()).append(":").append(bytes);
}

std::string fields(const std::vector<std::string>& list) {
  std::string joined;
  for (const std::string& item : list) joined += field(item);
  return joined;
}

std::string fields(const std::map<std::string, std::string>& map) {
  std::string joined;
  for (const auto& [name, value] : map) joined += field(name) + field(value);
  return joined;
}

std::vector<std::string> split_fields(const std::string& joined) {
  std::vector<std::string> list;
  std::istringstream stream(joined);
  for (std::size_t length = 0; stream >> length && stream.ignore() && length <= joined.size();) {
    stream.read(list.emplace_back(length, '\0').data(), static_cast<std::streamsize>(length));
  }
  return list;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The same folder as that of cukeel's modules.
std::string user_cache_dir() {
  std::string named = environment("CUKEEL_CACHE_DIR");
  const std::string shared = environment("XDG_CACHE_HOME");
  const std::string home = environment("HOME");
  if (starts_with(named + "/", "~/")) return home + named.substr(1);
  if (!named.empty()) return named;
  if (starts_with(shared, "/")) return shared + "/cukeel";
  return starts_with(home, "/") ? home + "/.cache/cukeel" : "";
}

void make_parent_folders(const std::string& path) {
  for (auto at = path.find('/', 1); at != std::string::npos; at = path.find('/', at + 1)) {
    mkdir(path.substr(0, at).c_str(), 0777);
  }
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace

CacheEntry::CacheEntry(const KernelSource& source, std::string_view architecture,
                       std::string_view compiler)
    : key_(field(compiler) + field(architecture) + field(source.name) + field(source.text) +
           field(fields(source.headers)) + field(fields(source.options)) +
           field(fields(source.kernels))),
      path_(user_cache_dir()) {
  if (!path_.empty()) path_.append(versioned_folder).append(digest(key_));
}

bool CacheEntry::read(CompiledKernels& result) const {
  const std::string bytes = read_file(path_);
  if (bytes.size() < digest_length) return false;
  const std::string body = bytes.substr(digest_length);
  if (!starts_with(bytes, digest(body))) return false;

  const std::vector<std::string> stored = split_fields(body);
  if (stored.size() < 3 || stored[0] != key_) return false;
  result = {stored[1], {}, stored[2], /*from_cache=*/true};
  for (std::size_t at = 4; at < stored.size(); at += 2) result.symbols[stored[at - 1]] = stored[at];
  return true;
}

void CacheEntry::write(const CompiledKernels& result) const {
  if (path_.empty()) return;
  std::string bytes =
      field(key_) + field(result.image) + field(result.log) + fields(result.symbols);
  bytes.insert(0, digest(bytes));

  make_parent_folders(path_);
  std::string draft = path_ + ".XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) return;
  const auto written = ::write(file, bytes.data(), bytes.size());
  const bool whole = close(file) == 0 && written == static_cast<ssize_t>(bytes.size());
  if (!whole || std::rename(draft.c_str(), path_.c_str()) != 0) unlink(draft.c_str());
}

}  // namespace cukeel::detail
