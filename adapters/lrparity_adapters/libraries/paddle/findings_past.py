"""The faults that only earlier releases of Paddle have."""

from lrparity_adapters.kit.finding import Finding, Witness

PAST_FINDINGS = (
    Finding(
        "rate-in-default-bfloat16",
        "With bfloat16 as the default dtype, float32 parameters get a rate of 8 bits",
        "The rate takes the dtype of the first parameter. A 16-bit one is raised to float32, but "
        "by design not if it is also the default dtype. All parameters get the rounded rate.",
        apis=("Optimizer",),
        witnesses=(
            Witness(
                "float32-rate-under-bfloat16-default",
                None,
                "AssertionError",
                "contract",
                saying="got the rate 0.099609375",
            ),
        ),
        kind="pitfall",
    ),
)
