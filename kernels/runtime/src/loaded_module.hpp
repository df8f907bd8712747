#pragma once

#include <map>
#include <memory>
#include <string>

#include "driver.hpp"

namespace cukeel::detail {

/// Owns a CUmodule, and knows the context that it lives in.
class LoadedModule {
 public:
  using Scope = std::unique_ptr<CUctx_st, void (*)(CUcontext)>;

  LoadedModule() = default;
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;
  ~LoadedModule();

  /// Takes the thread's context, or else the one that the CUDA runtime would: that of device 0.
  Status attach();

  /// Makes the module's context current for as long as the result lives.
  [[nodiscard]] Scope enter() const;

  /// `image` ends in NUL if it is PTX. What the driver's own compiler says is added to `log`.
  CUresult load(const std::string& name, const char* image, std::string& log);

  /// The device's compute capability, such as 90.
  [[nodiscard]] int gpu() const { return gpu_; }
  [[nodiscard]] CUdevice device() const { return device_; }
  [[nodiscard]] CUmodule handle() const { return module_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Mangled names, by their C++ spelling.
  std::map<std::string, std::string> symbols;

 private:
  std::string name_;
  CUdevice device_ = 0;
  int gpu_ = 0;
  CUcontext context_ = nullptr;
  bool retains_context_ = false;
  CUmodule module_ = nullptr;
};

}  // namespace cukeel::detail
