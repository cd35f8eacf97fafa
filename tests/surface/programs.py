"""Facts about the command line, the HTTP API and the MCP server. The last two are really run."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from importlib.metadata import entry_points
from urllib.parse import urljoin

import click
import requests
from mcp import Client, StdioServerParameters

from tests.support.running import LAGOTTO


def command_facts():
    (script,) = entry_points(group="console_scripts", name="lagotto")
    names = vars(sys.modules[script.load().__module__])
    (root,) = {value for value in names.values() if isinstance(value, click.Group)}
    yield from _command("command lagotto", root)


def _command(path, command):
    yield path
    positional = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        if parameter in positional:
            names = [f"number {positional.index(parameter) + 1}"]
        else:
            names = parameter.opts + parameter.secondary_opts
        for name in names:
            yield from (f"{path} argument {name}: {fact}" for fact in _parameter(parameter))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _command(f"{path} {name}", command.get_command(context, name))


def _parameter(parameter):
    is_flag = getattr(parameter, "is_flag", False)
    yield "a flag" if is_flag else "takes a value"
    if parameter.multiple or parameter.nargs == -1:
        yield "repeats"
    if parameter.required:
        yield "required"
    if not is_flag and isinstance(parameter.default, str | int | float):
        yield f"default {parameter.default!r}"
    yield from (f"may be {choice!r}" for choice in getattr(parameter.type, "choices", ()))


def http_facts():
    document = _openapi()
    for route, operations in document["paths"].items():
        for method, operation in operations.items():
            path = f"http {method.upper()} {route}"
            yield path
            for parameter in operation.get("parameters", ()):
                subject = f"{path} argument {parameter['name']}"
                yield f"{subject}: in the {parameter['in']}"
                yield from _argument(subject, parameter["schema"], parameter["required"], document)
            for body in operation.get("requestBody", {}).get("content", {}).values():
                yield from _arguments(path, body.get("schema", {}), document)
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    yield f"{path}: answers {status}"
                    for body in response.get("content", {}).values():
                        yield from _fields(f"{path} field ", body.get("schema", {}), document)


def _openapi():
    with tempfile.TemporaryDirectory() as folder, requests.Session() as session:
        session.trust_env = False
        command = [*LAGOTTO, "serve", folder, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                return session.get(urljoin(server.stdout.readline(), "/openapi.json")).json()
            finally:
                server.kill()


def mcp_facts():
    for tool in asyncio.run(_tools()):
        path = f"mcp {tool.name}"
        yield path
        yield from _arguments(path, tool.input_schema, tool.input_schema)
        yield from _fields(f"{path} field ", tool.output_schema, tool.output_schema)


async def _tools():
    with tempfile.TemporaryDirectory() as folder:
        arguments = [*LAGOTTO[1:], "mcp", folder]
        server = StdioServerParameters(command=LAGOTTO[0], args=arguments, env=dict(os.environ))
        async with Client(server) as client:
            return (await client.list_tools()).tools


def _forms(schema, document):
    """The plain JSON schemas that this one stands for: through references, unions and lists."""
    if "$ref" in schema:
        target = document
        for key in schema["$ref"].split("/")[1:]:
            target = target[key]
        yield from _forms(target, document)
        return
    yield schema
    for part in [*schema.get("anyOf", ()), schema.get("items")]:
        if part:
            yield from _forms(part, document)


def _arguments(path, schema, document):
    for form in _forms(schema, document):
        for name, field in form.get("properties", {}).items():
            subject = f"{path} argument {name}"
            yield f"{subject}: in the body"
            yield from _argument(subject, field, name in form.get("required", ()), document)


def _argument(subject, schema, required, document):
    if required:
        yield f"{subject}: required"
    if "default" in schema:
        yield f"{subject}: default {json.dumps(schema['default'])}"
    for form in _forms(schema, document):
        yield from (f"{subject}: may be {json.dumps(choice)}" for choice in form.get("enum", ()))


def _fields(prefix, schema, document):
    for form in _forms(schema, document):
        for name, field in form.get("properties", {}).items():
            yield prefix + name
            yield from _fields(f"{prefix}{name}.", field, document)
