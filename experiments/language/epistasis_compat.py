"""llm_epistasis_compat: the control in which parents share prompts and agree on the answers."""

from experiments.job import Job
from experiments.language.epistasis import run
from experiments.language.parents import Config
from experiments.language.training import STAND_IN

JOB = Job(Config(compat=(0.1, 0.25, 0.5, 0.75)), run, STAND_IN)
