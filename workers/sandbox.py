"""The child process in which a worker reads documents."""

from summarizers.text.sandbox import Sandbox

sandbox = Sandbox()
