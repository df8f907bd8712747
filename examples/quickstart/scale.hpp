#pragma once

#include <cstdint>

/// Multiplies `count` values in place. They live on the GPU if `on_gpu`, else on the CPU.
void scale(bool on_gpu, float* values, std::int64_t count, float factor);
