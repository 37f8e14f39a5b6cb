"""Runs one figure script, and takes what it saves and publishes.

The build sends a `job.Job` to a fresh `worker` process, which `fork_server` has forked with the
libraries loaded. `execute` prepares Python and matplotlib, and `program` runs the code as
`__main__`. Each savefig ends in `saving`, which hands the figure to the `session`. The session has
`render_figure` draw it once for each edition, which is a document with its figures at one width.
Labels go to the build to be measured, and one `job.Result` for each edition comes back as bytes.
The picture that savefig named is `deferred`: it is only written if the script needs it.
"""
