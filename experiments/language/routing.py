"""llm_moe_hard_hpc: merging against routing, in one run on the longest operands."""

from experiments.job import Job
from experiments.language.specialists import Config, run
from experiments.language.training import STAND_IN, Lora

JOB = Job(
    Config(seed=19, replicates=1, lengths=(7, 8), routed=True, lora=Lora(epochs=24)), run, STAND_IN
)
