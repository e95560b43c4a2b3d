"""The programs that test, build and lint, and what their arguments mean.

In a list of options, one that ends in `=` takes a value. To support another program, add a row
here and one in `formats`.
"""

from dataclasses import dataclass
from enum import StrEnum


class Purpose(StrEnum):
    TEST = "test"
    BROWSER_TEST = "browser test"
    BUILD = "build"
    TYPES = "types"
    LINT = "lint"
    FORMAT = "format"
    OTHER = "other"  # A check, though its name does not say of what.


class TaskOperands(StrEnum):
    """Which operands name tasks. The others name what to check."""

    NONE = "none"
    FIRST = "first"
    ALL = "all"


@dataclass(frozen=True)
class Runner:
    names: str  # Separated by commas. The first is the one we use.
    language: str = ""
    purpose: Purpose | None = None  # None if that depends on the task.
    tasks: TaskOperands = TaskOperands.NONE
    narrowing: str = ""  # Options that choose a part.
    widening: str = ""  # Options that check more, or more strictly.
    cosmetic: str = ""  # Options that cannot change the verdict.
    folder: str = ""  # Options that name the folder to run in.
    everything: str = ""  # Operands that choose nothing.


# These hold for every runner that does not say otherwise.
COSMETIC = (
    "-- --quiet --verbose --silent --nocapture --no-header --exitfirst --run --runInBand --bail "
    "--no-fail-fast --fail-fast --disable-warnings --pretty --color --colors --no-color --no-cache "
    "--watch --watchAll --no-watch --ci --coverage --no-coverage --passWithNoTests --forceExit "
    "--json --offline --locked --frozen --no-progress --fix --write --force --debug --parallel "
    "--tb= --maxfail= --reporter= --format= --formatter= --output-format= --timeout= --jobs= -j= "
    "--maxWorkers= --workers= --testTimeout= --log-level= --loglevel="
)
NARROWING = (
    "--filter= --grep= --exclude= --ignore= --skip= --shard= --testNamePattern= --gtest_filter= "
    "-Dtest-filter="
)
# Other options whose value must not be taken for something to check.
VALUED = "--config= -c= --project= --configuration= --target= --profile= --env= --root="

_GO = (
    "-count= -timeout= -parallel= -p= -o= -failfast -json -cover -coverprofile= -covermode= "
    "-coverpkg= -benchmem -mod= -buildvcs"
)
_CARGO_PARTS = "-p= --package= --test= --bin= --example= --lib --bins --doc --exact"
_CARGO_MORE = "--workspace --all --all-features --all-targets --tests --features= -F= -D= --release"
_CARGO = "--message-format= --test-threads= --show-output"
_DOTNET = "--no-restore --no-build --nologo -v= --verbosity= --logger= -l="
_JEST_PARTS = "-t= --testPathPattern= --testPathPatterns= --onlyChanged --changed --project="


def _cargo(names: str, purpose: Purpose) -> Runner:
    return Runner(
        names, "rust", purpose, narrowing=_CARGO_PARTS, widening=_CARGO_MORE, cosmetic=_CARGO
    )


def _terraform(names: str, purpose: Purpose) -> Runner:
    return Runner(
        names,
        "terraform",
        purpose,
        narrowing="-filter=",
        widening="-recursive",
        cosmetic="-no-color -json -verbose -diff -check",
        folder="-chdir=",
    )


def _each(names: str, language: str, purpose: Purpose) -> list[Runner]:
    return [Runner(name, language, purpose) for name in names.split(",")]


RUNNERS = (
    Runner(
        "pytest,py.test",
        "python",
        Purpose.TEST,
        narrowing="-k= -m= --deselect= --lf --last-failed --sw",
        widening="-W= --cov-fail-under= --doctest-modules --runslow",
        cosmetic="-n= -p= --ff --cov --cov-report= --no-cov --durations= --capture= --showlocals "
        "--log-cli-level= --junitxml= --no-summary --dist=",
    ),
    Runner("unittest", "python", Purpose.TEST, narrowing="-k= -s= -p=", everything="discover"),
    Runner("tox", "python", Purpose.TEST, narrowing="-e=", everything="run"),
    Runner("nox", "python", Purpose.TEST, narrowing="-s= --session="),
    Runner("mypy", "python", Purpose.TYPES, widening="--strict", narrowing="-p= -m="),
    Runner("ruff check", "python", Purpose.LINT, narrowing="--select=", cosmetic="--statistics"),
    *_each("pyright,basedpyright,ty check", "python", Purpose.TYPES),
    *_each("flake8,pylint,lint-imports", "python", Purpose.LINT),
    *_each("ruff format,black,isort", "python", Purpose.FORMAT),
    Runner("jest", "javascript", Purpose.TEST, narrowing=_JEST_PARTS, cosmetic="-i"),
    Runner("vitest", "javascript", Purpose.TEST, narrowing=_JEST_PARTS, everything="run"),
    Runner("mocha", "javascript", Purpose.TEST, narrowing="-g= -f=", cosmetic="-R= --exit"),
    Runner("node --test,tsx --test", "javascript", Purpose.TEST, narrowing="--test-name-pattern="),
    *_each("ava,jasmine,deno test,ng test", "javascript", Purpose.TEST),
    Runner("playwright test", "javascript", Purpose.BROWSER_TEST, narrowing="-g= --project="),
    Runner("cypress run", "javascript", Purpose.BROWSER_TEST, narrowing="--spec="),
    Runner("tsc,tsgo,vue-tsc", "javascript", Purpose.TYPES, cosmetic="--noEmit --skipLibCheck"),
    Runner("eslint", "javascript", Purpose.LINT, widening="--max-warnings=", cosmetic="--ext= -f="),
    Runner("biome check,biome ci", "javascript", Purpose.LINT, cosmetic="--max-diagnostics="),
    *_each("biome lint,oxlint,stylelint,deno lint", "javascript", Purpose.LINT),
    *_each("svelte-check,deno check", "javascript", Purpose.TYPES),
    *_each("vite build,next build,webpack", "javascript", Purpose.BUILD),
    *_each("prettier,biome format,deno fmt", "javascript", Purpose.FORMAT),
    Runner(
        "go test,gotestsum",
        "go",
        Purpose.TEST,
        narrowing="-run= -skip= -short",
        widening="-race -tags= -bench=",
        cosmetic=_GO,
        folder="-C=",
    ),
    Runner("go build", "go", Purpose.BUILD, widening="-race -tags=", cosmetic=_GO, folder="-C="),
    Runner("go vet", "go", Purpose.LINT, widening="-tags=", folder="-C="),
    Runner("golangci-lint run", "go", Purpose.LINT, cosmetic="--out-format= --max-same-issues="),
    Runner("staticcheck", "go", Purpose.LINT),
    *_each("gofmt,goimports,go fmt", "go", Purpose.FORMAT),
    _cargo("cargo test,cargo t,cargo nextest run", Purpose.TEST),
    _cargo("cargo build,cargo b", Purpose.BUILD),
    _cargo("cargo check,cargo c", Purpose.BUILD),
    _cargo("cargo clippy", Purpose.LINT),
    _cargo("cargo fmt", Purpose.FORMAT),
    Runner("dotnet test", "dotnet", Purpose.TEST, cosmetic=_DOTNET),
    Runner("dotnet build,msbuild", "dotnet", Purpose.BUILD, cosmetic=_DOTNET),
    Runner("dotnet format", "dotnet", Purpose.FORMAT),
    Runner(
        "rspec",
        "ruby",
        Purpose.TEST,
        narrowing="-e= --example= -t= --tag= --only-failures",
        cosmetic="-f= -fd -fp -b --seed= --order=",
    ),
    Runner("rails test", "ruby", Purpose.TEST, narrowing="-n= --name=", cosmetic="--seed="),
    Runner("cucumber,cucumber-js,behat,behave", "", Purpose.TEST, narrowing="-t= --tags= --name="),
    Runner("rubocop,standardrb", "ruby", Purpose.LINT, narrowing="--only=", cosmetic="-a -A"),
    Runner(
        "phpunit,pest,paratest,artisan test",
        "php",
        Purpose.TEST,
        narrowing="--testsuite= --group=",
        cosmetic="--testdox --stop-on-failure",
    ),
    Runner("phpstan", "php", Purpose.TYPES, cosmetic="--memory-limit=", everything="analyse"),
    *_each("psalm,phpcs", "php", Purpose.LINT),
    Runner("swift test", "swift", Purpose.TEST, folder="--package-path="),
    Runner("swift build", "swift", Purpose.BUILD, folder="--package-path="),
    Runner("swiftlint", "swift", Purpose.LINT, everything="lint"),
    Runner(
        "ctest",
        "c",
        Purpose.TEST,
        narrowing="-R= -E= -L= -I= --tests-regex= --rerun-failed",
        cosmetic="--output-on-failure -V -VV -C=",
        folder="--test-dir=",
    ),
    Runner("meson test", "c", Purpose.TEST, narrowing="--suite=", cosmetic="-C="),
    Runner("cmake --build", "c", Purpose.BUILD, narrowing="--target= -t="),
    Runner("cmake", "c", Purpose.OTHER),
    *_each("gcc,g++,cc,c++,clang,clang++", "c", Purpose.BUILD),
    *_each("javac,kotlinc", "jvm", Purpose.BUILD),
    Runner("mix test", "elixir", Purpose.TEST, narrowing="--only= --failed"),
    Runner("dart test,flutter test", "dart", Purpose.TEST, narrowing="--name= --plain-name="),
    Runner(
        "dart analyze,flutter analyze",
        "dart",
        Purpose.LINT,
        widening="--fatal-infos --fatal-warnings",
        cosmetic="--no-pub --pub",
    ),
    _terraform("terraform validate", Purpose.TYPES),
    _terraform("terraform test", Purpose.TEST),
    _terraform("terraform fmt", Purpose.FORMAT),
    *_each("shellcheck,bash -n,sh -n", "shell", Purpose.LINT),
    Runner("bats", "shell", Purpose.TEST, narrowing="-f="),
    Runner("prove", "perl", Purpose.TEST),
    Runner("cabal test,stack test", "haskell", Purpose.TEST, everything="all"),
    Runner("php -l", "php", Purpose.LINT),
    Runner("node --check", "javascript", Purpose.LINT),
    Runner("pre-commit run", "", Purpose.OTHER, narrowing="--files", widening="--all-files -a"),
    Runner(
        "npm,pnpm,yarn,bun,turbo,lerna",
        "javascript",
        tasks=TaskOperands.FIRST,
        narrowing=f"-F= -w= --workspace= --scope= -g= {_JEST_PARTS}",
        widening="-r --recursive --workspaces -ws",
        cosmetic="--if-present --no-bail --continue --stream",
        folder="-C= --dir= --prefix= --cwd=",
    ),
    Runner(
        "nx",
        "javascript",
        tasks=TaskOperands.ALL,
        narrowing=f"--projects= --affected --only= --testFile= {_JEST_PARTS}",
        cosmetic="--skip-nx-cache --skipNxCache --all --output-style= --nx-bail --base= --head=",
    ),
    Runner("composer", "php", tasks=TaskOperands.FIRST),
    Runner(
        "gradle,gradlew",
        "jvm",
        tasks=TaskOperands.ALL,
        narrowing="--tests= -x= --exclude-task=",
        cosmetic="--info -i --stacktrace --no-daemon --console= --continue --rerun-tasks --rerun",
        folder="-p= --project-dir=",
    ),
    Runner(
        "mvn,mvnw",
        "jvm",
        tasks=TaskOperands.ALL,
        narrowing="-Dtest= -Dit.test= -Dgroups= -pl= --projects= -DskipTests -Dmaven.test.skip",
        widening="-P=",
        cosmetic="-B --batch-mode -o -e -X -U -am -ntp --no-transfer-progress -T= -DfailIfNoTests "
        "-Dsurefire.failIfNoSpecifiedTests",
    ),
    Runner("sbt", "jvm", tasks=TaskOperands.ALL),
    Runner(
        "xcodebuild",
        "swift",
        tasks=TaskOperands.ALL,
        narrowing="-only-testing -skip-testing",
        cosmetic="-quiet -destination= -derivedDataPath= -sdk= -project= -workspace=",
        widening="-scheme= -configuration=",
    ),
    Runner("rake", "ruby", tasks=TaskOperands.ALL),
    Runner("make,gmake,ninja", tasks=TaskOperands.ALL, cosmetic="-k -B -j V VERBOSE", folder="-C="),
    Runner("mise", tasks=TaskOperands.FIRST, folder="-C="),
    Runner("just", tasks=TaskOperands.FIRST),
    Runner("task", tasks=TaskOperands.FIRST),
    Runner(
        "bazel,bazelisk", tasks=TaskOperands.FIRST, narrowing="--test_filter=", everything="//..."
    ),
)

# When a run on the left passes, so would those on the right.
IMPLIED = {
    "go test": "go build",
    "go vet": "go build",
    "cargo test": "cargo build,cargo check",
    "cargo build": "cargo check",
    "cargo clippy": "cargo check",
    "dotnet test": "dotnet build",
    "swift test": "swift build",
    "xcodebuild test": "xcodebuild build",
    "biome check": "biome lint",
    "gradle build": "gradle check,gradle test,gradle assemble,gradle compileJava",
    "gradle check": "gradle test,gradle compileJava",
    "gradle test": "gradle compileJava,gradle compileKotlin",
    "mvn install": "mvn verify,mvn package,mvn test,mvn compile",
    "mvn verify": "mvn package,mvn test,mvn compile",
    "mvn package": "mvn test,mvn compile",
    "mvn test": "mvn compile,mvn test-compile",
}

# What a task or script is for, by a word in its name. The first row that fits counts.
TASK_WORDS = (
    (Purpose.BROWSER_TEST, "e2e playwright cypress"),
    (Purpose.TYPES, "typecheck types tsc mypy"),
    (Purpose.FORMAT, "fmt format prettier"),
    (Purpose.LINT, "lint vet clippy eslint analyze"),
    (Purpose.TEST, "test tests spec unittest runtests coverage"),
    (Purpose.BUILD, "build compile assemble"),
    (Purpose.OTHER, "check checks verify validate"),
)
# With these runners any task is a check, except those that follow.
BUILD_TOOLS = ("make", "gradle", "mvn", "sbt", "xcodebuild")
NOT_CHECKS = (
    "clean dependencies dependency deploy dev down help migrate publish release run seed serve "
    "setup start stop tasks up"
)
