"""The `argora` command. Each command imports the library only when it runs, so that help is instant."""

import gc
import io
import logging
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from argora import ArgoraError, __version__
from argora._cli import (
    audit,
    cache,
    compare,
    convert,
    data,
    evaluate,
    explain,
    export,
    inspect,
    match,
    mine,
    names,
    recount,
    serve,
    suggest,
    summarize,
    train_matcher,
    train_tagger,
    words,
)
from argora._cli.terminal import print_warnings, printable
from argora._processes import OBJECTS_BETWEEN_COLLECTIONS

_INTERRUPTED = 130
_JOBS = {
    "Count what people say": ("summarize", "serve", "audit", "recount", "compare"),
    "Publish": ("names", "export"),
    "Find arguments in documents": ("mine",),
    "See the words behind a result": ("explain", "words"),
    "Train and measure models": ("train", "evaluate", "match", "inspect", "suggest"),
    "Data and files": ("data", "convert", "cache"),
}


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, commands in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(100)) for name in commands])


def _group(summary: str, kind: type[TyperGroup] = TyperGroup) -> typer.Typer:
    return typer.Typer(
        cls=kind,
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


app = _group("Find the key points in answers and the arguments in documents, and show the words behind each.", _ByJob)
app.command()(summarize.summarize)
app.command()(mine.mine)
app.command()(serve.serve)
app.command()(audit.audit)
app.command()(recount.recount)
app.command()(compare.compare)
app.command()(names.names)
app.command()(export.export)
app.command()(explain.explain)
app.command()(words.words)
app.command()(match.match)
app.command()(inspect.inspect)
app.command()(suggest.suggest)
app.command()(data.data)
app.command()(convert.convert)
app.command()(cache.cache)
app.add_typer(_train := _group("Train a model on labelled data."), name="train")
_train.command()(train_matcher.matcher)
_train.command()(train_tagger.tagger)
app.add_typer(_evaluate := _group("Measure a model against labelled data."), name="evaluate")
_evaluate.command()(evaluate.matcher)
_evaluate.command()(evaluate.tagger)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"argora {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    pass


class _Warnings(logging.Handler):
    def __init__(self, level: int) -> None:
        super().__init__(level)
        self._last = ""

    def emit(self, record: logging.LogRecord) -> None:
        """A file that is read twice would say the same thing twice."""
        if record.getMessage() != self._last:
            self._last = record.getMessage()
            print_warnings([self._last]) if record.levelno > logging.INFO else print(self._last, file=sys.stderr)


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    logging.getLogger("argora").setLevel(logging.INFO)
    logging.getLogger("argora").addHandler(_Warnings(logging.INFO))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="argora")
    except (ArgoraError, OSError, MemoryError) as error:
        cause = "There is not enough memory. Try a smaller input." if isinstance(error, MemoryError) else str(error)
        print(f"Error: {printable(cause)}", file=sys.stderr)
        sys.exit(2)
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            print("Interrupted. Earlier results are as they were, and the same command resumes.", file=sys.stderr)
        raise
