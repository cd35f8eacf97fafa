from tests.surface import library, programs

for facts in (library.facts, programs.command_facts, programs.http_facts, programs.mcp_facts):
    print("\n".join(dict.fromkeys(facts())))
