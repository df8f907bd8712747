import numpy as np
import signal_operations


def check(name, device, case):
    signal_operations.assert_results(name, signal_operations.run(device, name, case), case)


def check_shift(device, case):
    if isinstance(case["shift"], np.ndarray):
        check("neuron_shift", device, case | {"amounts": case["shift"]})
    else:
        check("shift", device, case | {"amount": case["shift"]})


def check_delay(device, case):
    check("delay", device, case | {"delays": case["delay"], "grad_delays": case["grad_delay"]})


def check_fir(device, case):
    check("fir", device, case)


CHECKS = {"shift": check_shift, "delay": check_delay, "fir": check_fir}
