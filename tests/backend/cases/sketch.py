"""A sketched line wobbles gently and still follows its data."""

# expect: Angle
import matplotlib.pyplot as plt
import numpy as np

fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
x = np.linspace(0, 6, 200)
(line,) = ax.plot(x, np.sin(x))
line.set_sketch_params(scale=2, length=40, randomness=3)
ax.set_xlabel("Angle")
fig.savefig("sketch.pgf")
