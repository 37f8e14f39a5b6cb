"""llm_merge_seeds: the base, three specialists and their merges, over five seeds."""

from experiments.job import Job
from experiments.language.specialists import Config, run
from experiments.language.training import STAND_IN

JOB = Job(Config(), run, STAND_IN)
