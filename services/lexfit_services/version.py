"""The version of Lexfit in this process. A checkpoint is read only by the one that wrote it."""

from importlib.metadata import version

VERSION = version("lexfit")
