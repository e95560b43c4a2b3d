"""Signs that a run never reached the code, so that it says nothing of it."""

from ai_memory.sessions.commands.formats.output_format import SOME

NO_TESTS_RAN = (
    r"(?i)(?:> +)?NX +No tasks were run|Success! 0 passed"
    r"|(?:=+ )?no tests ran|collected 0 items|(?:=+ )?(?:\d+ (?:skipped|deselected),? )+in \d"
    r"|.*\bno tests? (?:files? |were )?(?:found|to run|executed|matches|is available)"
    r"|.*\[no test files\]|Ran 0 tests|running 0 tests|0 (?:examples|passing|runs|tests|pass)\b"
    r"|Executed 0 tests|[#ℹ] (?:tests|pass) 0$|Tests:? +\d+ skipped(?:, \d+ total| \(\d+\))$"
    r"|(?:\[\w+\] )?(?:Tests run: 0|Tests are skipped)|> Task :test (?:NO-SOURCE|SKIPPED)"
    r"|None of the selected packages has|No projects matched|(?:=+ )?\d+ tests? collected"
)
# It shows that tests ran where the verdict itself is only a build's.
SOME_TESTS_RAN = rf"(?:\[\w+\] )?Tests run: {SOME}|> Task :\S+:test$"

# The command was wrong, or ran in the wrong place. The project's code was never reached.
MISTAKE = (
    r"(?i)command not found|: not found$|is not recognized as |cd:.*no such file"
    r"|^(?:\S*sh|\(eval\)|env|cp|mv|chmod|touch|mkdir|ln):.*no such file|no matches found: "
    r"|(?:file or )?directory not found|can't open file|pathspec .* did not match"
    r"|\b(?:unknown|unrecognized|unexpected|invalid) (?:sub)?(?:command|flag|option|argument)s?"
    r"(?:: | ['\"`-])|flag provided but not defined|^usage: |missing script|no rule to make target"
    r"|no makefile found|command \".*\" not found|script not found|task '.*' not found in"
    r"|could not find .Cargo\.toml|go\.mod file not found|does not contain main module"
    r"|named files must be|cannot write multiple packages"
    r"|no go files|matched no packages|is not in (?:std|GOROOT)|ENOENT.*package\.json"
    r"|NO_IMPORTER_MANIFEST|no POM in this directory|MSB1003|not a git repository"
    r"|no configuration file provided|python[\d.]*: No module named|Failed to spawn: "
    r"|no tests ran|^No test(?:s| files) found|node_modules missing|^ERROR: not found: "
    r"|(?:(?:could not|cannot) (?:find|locate)(?: an?)?|^(?:error: )?no) "
    r"(?:Gemfile|Package\.swift|Mix\.Project|pubspec\.yaml|tsconfig\.json|composer\.json|Rakefile)"
    r"|does not contain a Gradle build|could not open input file|^Test file \".*\" not found"
    r"|^Error: (?:\S+ is not a directory|could not load cache)|externally-managed-environment"
)
# The machine stood in its way: a sandbox, the network, a lock.
# Each choice starts with a letter and all is in lower case, which makes a search far quicker.
OBSTACLE_IN_LOWER_CASE = (
    r"operation not permitted|read-only file system|e(?<!\we)(?:perm|ai_again|notfound|addrinuse)\b"
    r"|no such host|could not resolve host|failure in name resolution|network is unreachable"
    r"|error connecting to|cannot connect to the docker|trying to connect to the docker"
    r"|index\.lock|sandbox.*(?:denied|blocked)|address already in use"
)
OBSTACLE = f"(?i){OBSTACLE_IN_LOWER_CASE}"
# A module was not found. Either the code is wrong, or it ran outside the project's environment.
MISSING_MODULE = r"No module named |Cannot find (?:module|package) '|cannot load such file -- "
