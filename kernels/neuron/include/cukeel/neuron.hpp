// Spiking neurons, on the CPU or a CUDA stream. docs/neuron.md has the mathematics.
//
// A Span<const T> is read and a Span<T> is overwritten in full. All arrays live where the executor
// runs, and an output overlaps no other array. No call allocates or synchronises, so any can be
// captured in a CUDA graph. A call that refuses an argument has written nothing.
#pragma once

#include <cukeel/neuron/fixed_point.hpp>
#include <cukeel/neuron/lif.hpp>
