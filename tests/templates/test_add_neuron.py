"""cukeel_add_neuron in a user's project: what a step may use, and what is refused."""

import sys

import pytest
from user import REPO, fail, on_each_device, run

START = f"""
cmake_minimum_required(VERSION 3.25)
project(lab LANGUAGES CXX)
include("{REPO}/cmake/cukeel-config.cmake")
cukeel_enable_cuda()
"""
# Each line is both C++ and Python.
TERMS = [
    "exp(x * p) + log(2 + v * v) + sqrt(1 + x * x) + pow(2 + sin(v), 1.5) + cos(x) / (2 + tanh(p))",
    "sigmoid(x - v) + relu(x) + abs(x) + minimum(x, p) + maximum(x, v) + clamp(x, -1, 1)",
    "where(x > v, x * v, -p) + detach(x) * x",
]
EVERYTHING = f"""
#include <cukeel/step.hpp>
namespace lab {{
template <typename Real>
struct Everything : cukeel::step::Neuron {{
  Real v = 0.25F, b = 0, c = 0, d = 0, e = 0, p = 1;
  int rounds = 1;
  CUKEEL_STATES(v, b, c, d, e)
  CUKEEL_PARAMETERS(p)
  CUKEEL_CONSTANTS(rounds)

  CUKEEL_HOST_DEVICE Real step(Real x, const cukeel::step::Surrogate&) {{
    e = d, d = c, c = b, b = {" + ".join(TERMS)};
    for (int i = 0; i < rounds; ++i) v = tanh(v + x);
    if (x < 0) return e;
    return Real(floorf(x.value())).through(v, 3);
  }}
}};
}}
"""
AGAINST_TORCH = f"""
import sys, torch
from torch import *
from steps import Everything

def looped(xs, p):
    v, delayed, outputs = full_like(xs[0], 0.25), [zeros_like(xs[0])] * 3, []
    for x in xs:
        delayed.append({" + ".join(TERMS)})
        v = tanh(tanh(v + x) + x)
        outputs.append(where(x < 0, delayed.pop(0), floor(x) + 3 * (v - detach(v))))
    return stack(outputs)

def results(function):
    manual_seed(0)
    x = randint(-4, 5, (19, 70)) / 2  # On every kink.
    inputs = [each.to(sys.argv[1]).requires_grad_() for each in (x, randint(-2, 3, (70,)) / 2)]
    output = function(*inputs)
    return output, torch.autograd.grad(output, inputs, randn(output.shape).to(output))

fused = results(lambda x, p: Everything(x, p=p, rounds=2).output)
torch.testing.assert_close(fused, results(looped), rtol=1e-4, atol=1e-4)
print("same")
"""


def configure(folder, command, header=EVERYTHING, using=run):
    (folder / "CMakeLists.txt").write_text(START + command)
    (folder / "my step.hpp").write_text(header)
    return using("cmake", "-B", "build", cwd=folder)


def build_and_run(folder, neuron, header, program, device):
    configure(folder, f'cukeel_add_neuron(steps HEADERS "my step.hpp" NEURONS {neuron})', header)
    assert "warning" not in run("timeout", "300", "cmake", "--build", "build", cwd=folder)
    where = "cuda" if device == "GPU" else "cpu"
    return run(sys.executable, "-c", program, where, cwd=folder / "build")


@pytest.mark.slow
@on_each_device
def test_every_function_has_torchs_derivative(tmp_path, device):
    assert "same" in build_and_run(tmp_path, "lab::Everything", EVERYTHING, AGAINST_TORCH, device)
    symbols = ["nm", "-D", "--defined-only", "--format=just-symbols"]
    assert run(*symbols, tmp_path / "build/libsteps.so").split() == ["cukeel_neurons"]


LARGEST = """
#include <cukeel/step.hpp>
template <typename Real>
struct Chain : cukeel::step::Neuron {{
  Real {states}, {parameters};
  CUKEEL_STATES({states})
  CUKEEL_PARAMETERS({parameters})

  CUKEEL_HOST_DEVICE Real step(Real s0, const cukeel::step::Surrogate&) {{
    {links}
    return s8;
  }}
}};
""".format(
    states=", ".join(f"s{i}" for i in range(1, 9)),
    parameters=", ".join(f"p{i}, q{i}" for i in range(1, 9)),
    links="".join(f"s{i} = tanh(s{i} * p{i} + s{i - 1} * q{i});" for i in range(1, 9)),
)
CHAIN_AGAINST_TORCH = """
import sys, torch
from steps import Chain

x, weights = (torch.rand(n, 70, device=sys.argv[1], requires_grad=True) for n in (11, 16))
states, outputs = [0] * 8, []
for signal in x:
    for i in range(8):
        signal = states[i] = torch.tanh(states[i] * weights[2 * i] + signal * weights[2 * i + 1])
    outputs.append(signal)
both = torch.stack(outputs), Chain(x, **dict(zip(Chain.parameters, weights))).output
torch.testing.assert_close(*((y, torch.autograd.grad(y.sum(), (x, weights))) for y in both))
print("same")
"""


@pytest.mark.slow
@on_each_device
def test_the_largest_neuron_compiles_in_minutes_at_most(tmp_path, device):
    assert "same" in build_and_run(tmp_path, "Chain", LARGEST, CHAIN_AGAINST_TORCH, device)


WIDEST = """
#include <cukeel/step.hpp>
template <typename Real>
struct Sum : cukeel::step::Neuron {{
  Real {parameters};
  CUKEEL_PARAMETERS({parameters})
  CUKEEL_HOST_DEVICE Real step(Real x, const cukeel::step::Surrogate&) {{ return x * ({total}); }}
}};
""".format(
    parameters=", ".join(f"p{i}" for i in range(24)), total="+".join(f"p{i}" for i in range(24))
)
SUM_GRADIENTS = """
import sys, torch
from steps import Sum

for steps in 1, 2, 3:
    x, weights = (torch.ones(n, 70, device=sys.argv[1], requires_grad=True) for n in (steps, 24))
    Sum(x, **dict(zip(Sum.parameters, weights))).output.sum().backward()
    print(*x.grad.unique().tolist(), *weights.grad.unique().tolist())
"""


@pytest.mark.slow
@on_each_device
def test_the_most_parameters_with_no_state_and_few_steps(tmp_path, device):
    output = build_and_run(tmp_path, "Sum", WIDEST, SUM_GRADIENTS, device)
    assert output.endswith("24.0 1.0\n24.0 2.0\n24.0 3.0\n")


@pytest.mark.slow
def test_a_state_that_is_not_listed_does_not_compile(tmp_path):
    command = 'cukeel_add_neuron(steps HEADERS "my step.hpp" NEURONS lab::Everything)'
    configure(tmp_path, command, EVERYTHING.replace("(v, b, c, d, e)", "(v, b, c, d)"))
    output = fail("cmake", "--build", "build", status=2, cwd=tmp_path)
    assert "must name each member of type Real" in output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("my-steps HEADERS a.hpp NEURONS A", "Python cannot import a module named my-steps"),
        ("steps HEADERS a.hpp", "steps needs HEADERS and NEURONS"),
        ("steps HEADERS a.hpp NEURONS A<float>", "A<float> is not the name of a class template"),
        ("steps HEADERS a.hpp NEURONS a::Lif b::Lif", "the module steps has a Lif already"),
    ],
)
def test_wrong_arguments_are_named(tmp_path, arguments, message):
    output = configure(tmp_path, f"cukeel_add_neuron({arguments})", using=fail)
    assert message in " ".join(output.split())
