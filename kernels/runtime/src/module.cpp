#include <cukeel/runtime.hpp>
#include <optional>

#include "core/cuda_status.hpp"
#include "loaded_module.hpp"
#include "select.hpp"
#include "source.hpp"

namespace cukeel {
namespace {

using detail::driver;
using detail::LoadedModule;

Status load_source(const KernelSource& source, EmbeddedList<std::string_view> architectures,
                   LoadedModule& code, CompiledKernels& compiled) {
  std::string architecture;
  CUKEEL_RETURN_IF_FAILED(detail::select_architecture(code.gpu(), architectures, architecture));
  CUKEEL_RETURN_IF_FAILED(compile(source, architecture, compiled));
  code.symbols = compiled.symbols;
  const CUresult error = code.load(source.name, compiled.image.c_str(), compiled.log);
  return driver().check(error, "load", source.name.c_str());
}

Status load_image(const EmbeddedKernel& embedded, const CompileOptions& variant, LoadedModule& code,
                  std::string& log) {
  std::string_view image;
  CUKEEL_RETURN_IF_FAILED(detail::select_image(code.gpu(), embedded, variant, image));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a NUL follows every image.
  const CUresult error = code.load(std::string(embedded.name), image.data(), log);
  if (error == CUDA_ERROR_NO_BINARY_FOR_GPU) return detail::no_image_for(code.gpu(), embedded);
  return driver().check(error, "load", code.name().c_str());
}

/// Nothing if the driver cannot tell.
std::optional<std::vector<std::size_t>> parameter_sizes(CUfunction function) {
  if (driver().cuFuncGetParamInfo == nullptr) return std::nullopt;
  std::vector<std::size_t> sizes;
  while (true) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const CUresult error = driver().cuFuncGetParamInfo(function, sizes.size(), &offset, &size);
    if (error == CUDA_ERROR_INVALID_VALUE) return sizes;
    if (error != CUDA_SUCCESS) return std::nullopt;
    sizes.push_back(size);
  }
}

/// A launch may use more than 48 KiB of shared memory only after asking for it.
void allow_all_shared_memory(CUfunction function, CUdevice device) {
  int limit = 0;
  int fixed = 0;
  driver().cuDeviceGetAttribute(&limit, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                                device);
  driver().cuFuncGetAttribute(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  if (limit <= fixed) return;
  driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                              limit - fixed);
}

}  // namespace

struct Kernel::Function {
  std::shared_ptr<const LoadedModule> code;
  std::string name;
  CUfunction handle = nullptr;
  std::optional<std::vector<std::size_t>> parameter_sizes;

  Status check_arguments(const std::size_t* sizes, std::size_t count) const {
    if (!parameter_sizes) return {};
    if (count != parameter_sizes->size()) {
      return Status::failure(StatusCode::invalid_argument, "%s takes %zu arguments, not %zu.",
                             name.c_str(), parameter_sizes->size(), count);
    }
    for (std::size_t index = 0; index < count; ++index) {
      if (sizes[index] == (*parameter_sizes)[index]) continue;
      return Status::failure(StatusCode::invalid_argument,
                             "Argument %zu of %s has %zu bytes, but its parameter has %zu.",
                             index + 1, name.c_str(), sizes[index], (*parameter_sizes)[index]);
    }
    return {};
  }
};

CUfunction Kernel::handle() const { return function_ ? function_->handle : nullptr; }

Status Kernel::launch_with(const LaunchConfig& config, void** addresses, const std::size_t* sizes,
                           std::size_t count) const {
  if (!function_) {
    return Status::failure(StatusCode::invalid_argument,
                           "This Kernel is empty. Module::find() fills it.");
  }
  CUKEEL_RETURN_IF_FAILED(function_->check_arguments(sizes, count));
  const auto& [grid, block, shared_bytes, stream] = config;
  const auto scope = function_->code->enter();
  const CUresult error =
      driver().cuLaunchKernel(function_->handle, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                              shared_bytes, stream, addresses, nullptr);
  if (error == CUDA_ERROR_INVALID_VALUE) {
    return Status::failure(StatusCode::invalid_argument,
                           "Cannot launch %s with a grid of %ux%ux%u, blocks of %ux%ux%u and %u "
                           "bytes of shared memory.",
                           function_->name.c_str(), grid.x, grid.y, grid.z, block.x, block.y,
                           block.z, shared_bytes);
  }
  return driver().check(error, "launch", function_->name.c_str());
}

template <typename Loader>
Status Module::load_with(const Loader& load_code) {
  compiled_ = {};
  auto code = std::make_shared<LoadedModule>();
  CUKEEL_RETURN_IF_FAILED(code->attach());
  CUKEEL_RETURN_IF_FAILED(load_code(*code));
  code_ = std::move(code);
  return {};
}

Status Module::load(const EmbeddedKernel& embedded, const CompileOptions& variant) {
  return load_with([&](LoadedModule& code) {
    if (embedded.format != EmbeddedFormat::source) {
      return load_image(embedded, variant, code, compiled_.log);
    }
    const KernelSource source = detail::source_of(embedded, variant);
    return load_source(source, embedded.architectures, code, compiled_);
  });
}

Status Module::load(const KernelSource& source) {
  return load_with([&](LoadedModule& code) { return load_source(source, {}, code, compiled_); });
}

Status Module::find(const std::string& name, Kernel& kernel) const {
  if (!code_) {
    return Status::failure(StatusCode::invalid_argument, "Cannot find %s: nothing is loaded.",
                           name.c_str());
  }
  const auto mangled = code_->symbols.find(name);
  const std::string& symbol = mangled != code_->symbols.end() ? mangled->second : name;

  const auto scope = code_->enter();
  CUfunction handle = nullptr;
  const CUresult error = driver().cuModuleGetFunction(&handle, code_->handle(), symbol.c_str());
  if (error == CUDA_ERROR_NOT_FOUND) {
    return Status::failure(StatusCode::invalid_argument,
                           "%s has no kernel %s. Declare it extern \"C\", or list it among the "
                           "source's KERNELS.",
                           code_->name().c_str(), name.c_str());
  }
  CUKEEL_RETURN_IF_FAILED(driver().check(error, "find", name.c_str()));
  allow_all_shared_memory(handle, code_->device());
  kernel.function_ = std::make_shared<const Kernel::Function>(
      Kernel::Function{code_, name, handle, parameter_sizes(handle)});
  return {};
}

}  // namespace cukeel
