#include "select.hpp"

#include <algorithm>
#include <charconv>

#include "nvrtc.hpp"

namespace cukeel::detail {
namespace {

bool is_jetson(int gpu) { return gpu == 53 || gpu == 62 || gpu == 72 || gpu == 87 || gpu == 101; }

bool runs_on(int gpu, std::string_view architecture, EmbeddedFormat format) {
  int number = 0;
  std::from_chars(architecture.data(), architecture.data() + architecture.size(), number);
  if (architecture.back() == 'a') return number == gpu;
  const bool bound_to_family = format == EmbeddedFormat::cubin || architecture.back() == 'f';
  // A Jetson's machine code runs on no other GPU. The driver judges the reverse.
  const bool related = number == gpu || (number / 10 == gpu / 10 && !is_jetson(number));
  return number <= gpu && (!bound_to_family || related);
}

template <typename Words>
std::string join(const Words& words, std::string_view separator) {
  std::string text;
  for (const auto& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

Status no_such_variant(const EmbeddedKernel& embedded, const CompileOptions& wanted) {
  std::string built;
  for (const EmbeddedVariant& variant : embedded.variants) {
    built += (built.empty() ? "'" : ", '") + join(variant.options, " ") + "'";
  }
  return Status::failure(StatusCode::invalid_argument, "%s has no variant '%s'. It has %s.",
                         std::string(embedded.name).c_str(), join(wanted, " ").c_str(),
                         built.c_str());
}

}  // namespace

Status select_architecture(int gpu, EmbeddedList<std::string_view> listed,
                           std::string& architecture) {
  const std::vector<int>& known = nvrtc().architectures;
  const auto newer = std::upper_bound(known.begin(), known.end(), gpu);
  if (newer == known.begin()) {
    return Status::failure(StatusCode::no_kernel_image,
                           "This GPU is sm_%d, which is too old for NVRTC %s. Build with an older "
                           "toolkit.",
                           gpu, nvrtc().release.c_str());
  }
  const int nearest = *(newer - 1);
  architecture = (nearest == gpu ? "sm_" : "compute_") + std::to_string(nearest);
  for (const std::string_view candidate : listed) {
    const bool specific = candidate.back() == 'a' || candidate.back() == 'f';
    if (specific && runs_on(gpu, candidate, EmbeddedFormat::cubin)) {
      architecture = "sm_" + std::string(candidate);
      if (candidate.back() == 'a') break;
    }
  }
  return {};
}

Status select_image(int gpu, const EmbeddedKernel& embedded, const CompileOptions& variant,
                    std::string_view& image) {
  const auto* found = std::find_if(
      embedded.variants.begin(), embedded.variants.end(), [&](const EmbeddedVariant& built) {
        return std::is_permutation(built.options.begin(), built.options.end(), variant.begin(),
                                   variant.end());
      });
  if (found == embedded.variants.end()) return no_such_variant(embedded, variant);

  image = {};
  for (const EmbeddedImage& candidate : found->images) {
    // Within a fatbin, the driver chooses.
    if (candidate.architecture.empty() || runs_on(gpu, candidate.architecture, embedded.format)) {
      image = candidate.bytes;
    }
  }
  return image.empty() ? no_image_for(gpu, embedded) : Status();
}

Status no_image_for(int gpu, const EmbeddedKernel& embedded) {
  return Status::failure(StatusCode::no_kernel_image,
                         "This GPU is sm_%d, but %s is built for sm_%s. Add %d to "
                         "CMAKE_CUDA_ARCHITECTURES.",
                         gpu, std::string(embedded.name).c_str(),
                         join(embedded.architectures, ", sm_").c_str(), gpu);
}

}  // namespace cukeel::detail
