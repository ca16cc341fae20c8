"""`fairtable compile-protos`."""

from pathlib import Path

import click


@click.command("compile-protos")
@click.argument("protos", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--descriptors",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a descriptor set with all imports here, for buf and for other languages' generators.",
)
def compile_protos(protos: Path, out: Path, descriptors: Path | None) -> None:
    """Write Python stubs for a game plug-in's protos.

    PROTOS/a/v1/b.proto becomes the module a.v1.b_pb2 in the folder OUT.
    """
    from fairtable.protoc import CompileError, write_descriptors, write_stubs

    try:
        write_stubs(protos, out)
        if descriptors:
            write_descriptors(protos, descriptors)
    except CompileError as error:
        raise click.ClickException(str(error)) from None


COMMANDS = [compile_protos]
