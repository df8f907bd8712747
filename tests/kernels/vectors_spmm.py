from spmm_calls import Plan, Reduce
from spmm_reference import assert_matches


def check_product(device, case):
    pattern = {"rows": case["num_rows"], "columns": len(case["x"])}
    pattern |= {"row_indices": case["row"], "column_indices": case["col"]}
    inputs = {"values": case["value"], "x": case["x"]}
    inputs |= {"reduce": case["sum_op"], "combine": case["mul_op"]}
    if "rel" in case:
        pattern |= {"relations": len(case["relation"]), "relation_indices": case["rel"]}
        inputs["relation"] = case["relation"]

    plan = Plan(device, pattern)
    y = plan.forward(inputs)
    assert_matches("y", y, case["y"], exact=case["sum_op"] != Reduce.add)
    for name, gradient in plan.backward(inputs, y, case["grad_y"]).items():
        key = "grad_value" if name == "values" else f"grad_{name}"
        assert_matches(key, gradient, case[key])


def check_segment_mean(device, case):
    plan = Plan(device, {"rows": len(case["x"]), "degrees": case["degree"]})
    assert_matches("y", plan.mean(case["x"]), case["y"])
    assert_matches("grad_x", plan.mean_backward(case["grad_y"]), case["grad_x"])


CHECKS = {"spmm": check_product, "rspmm": check_product, "segment_mean": check_segment_mean}
