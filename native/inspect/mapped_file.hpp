#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "bytes.hpp"

namespace cukeel::inspect {

/// A regular file's content. Only the pages that are looked at are read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path) {
    const auto failure = [](int error) {
      return Unreadable(std::string("cannot be opened: ") + std::strerror(error));
    };
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) throw failure(errno);
    if (S_ISDIR(status.st_mode)) throw Unreadable("is a folder");
    if (!S_ISREG(status.st_mode)) throw Unreadable("is not a regular file");
    if (status.st_size == 0) return;

    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw failure(errno);
    size_ = status.st_size;
    void* address = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    const int error = errno;
    close(descriptor);
    if (address == MAP_FAILED) throw failure(error);
    mapping_.reset(address, [size = size_](void* mapped) { munmap(mapped, size); });
  }

  std::string_view content() const { return {static_cast<const char*>(mapping_.get()), size_}; }

 private:
  std::shared_ptr<void> mapping_;
  std::size_t size_ = 0;
};

}  // namespace cukeel::inspect
