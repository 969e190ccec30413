package io.jetsnake;

import static io.jetsnake.support.Jobs.numbers;
import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a handler may rely on. */
class HandlerTest extends WithProject {
    @Test
    void getsARealListThatItMayChangeAndReturn() {
        var config = project.handler("""
                def transform_list(items):
                    for i, item in enumerate(items):
                        items[i] = f'{type(items).__name__} {type(item).__name__} {item}'
                    return items
                """);
        assertThat(run(config, "a", "b")).containsExactly("list str a", "list str b");
    }

    @ParameterizedTest
    @Tag("libraries")
    @ValueSource(
            strings = {
                "tuple(items)",
                "(item for item in items)",
                "map(str, items)",
                "collections.deque(items)",
                "[item.encode() for item in items]",
                "[Loud(item) for item in items]",
                "__import__('numpy').array(items)",
                "__import__('pandas').Series(items, index=range(len(items), 0, -1))"
            })
    void mayReturnAnyOrderedIterableOfText(String result) throws Exception {
        String packages = Shell.run(Shell.TOOLS + "/bin/python", "-c", "import site; print(site.getsitepackages()[0])")
                .output();
        var config = project.file("packages.txt", packages.strip()).handler("""
                        import collections, sys
                        sys.path.insert(1, open('packages.txt').read())
                        class Loud(str):
                            def __str__(self): return 'wrong'
                        def transform_list(items):
                            return %s
                        """.formatted(result));
        assertThat(run(config, "é", "b", "c")).containsExactly("é", "b", "c");
    }

    @Test
    void anyTextSurvivesBothWays() {
        List<String> texts = List.of(
                "", "\0", "a\r\nb\n", "🐍", "é€", "\uD800", "x\uDC00🐍\uD83D", "\uFFFD?", "\uFEFF", "y".repeat(70_000));
        assertThat(run(project.each("item"), texts)).isEqualTo(texts);
        assertThat(run(project.each("ascii(item)"), "\uD800🐍")).containsExactly("'\\ud800\\U0001f40d'");
    }

    @Test
    void largeResultsMeetNoTransportLimit() {
        List<String> results = run(project.each("item.ljust(5000 if int(item) % 100 else 3_000_000)"), numbers(1000));
        assertThat(results).map(String::strip).isEqualTo(numbers(1000));
        assertThat(results.get(1)).hasSize(5000);
        assertThat(results.get(900)).hasSize(3_000_000);
    }

    @Test
    void oneProcessSeesItsItemsOnceAndInOrderAndKeepsItsGlobals() {
        var config = project.handler("""
                import itertools
                counter = itertools.count()
                def transform_list(items):
                    return [item if int(item) == next(counter) else 'out of order' for item in items]
                """);
        assertThat(run(config, numbers(200_000))).isEqualTo(numbers(200_000));
    }

    @Test
    void runsInAPrivateWritableCopyThatComesFirstOnTheSearchPath() {
        var config = project.handler("""
                import os, sys
                open('scratch', 'w').close()
                def transform_list(items):
                    return [str(eval(item)) for item in items]
                """);
        List<String> facts = run(config, "os.getcwd()", "sys.path[0]", "sys.prefix", "os.environ['JAVA_MARK']");
        assertThat(facts.get(0))
                .isEqualTo(facts.get(1))
                .isNotEqualTo(project.root().toString());
        assertThat(facts.get(2)).doesNotStartWith(facts.get(0));
        assertThat(facts.get(3)).isEqualTo("inherited");
        assertThat(project.root().resolve("scratch")).doesNotExist();
        assertThat(Path.of(facts.get(0)).getParent()).doesNotExist();
    }

    @Test
    void theWorkerImportsNothingOutsideTheStandardLibrary() {
        var config = project.handler("""
                import subprocess, sys
                probe = 'import sys; print(*sys.modules)'
                at_start = subprocess.check_output([sys.executable, '-c', probe], text=True).split()
                def transform_list(items):
                    added = [module for name, module in sys.modules.items() if name not in at_start]
                    return [repr([module for module in added if '-packages' in repr(module)])]
                """);
        assertThat(run(config, "a")).containsExactly("[]");
    }

    @Test
    void rootLoggingIsAtInfoAndAllOutputIsLoggedAtFine() {
        project.file("init.sh", "echo from-init").file("cleanup.sh", "printf from-cleanup >&2");
        var config = project.handler("""
                import logging, os, sys
                level = logging.getLogger().level
                def transform_list(items):
                    print('from-stdout é')
                    print('from-stderr', file=sys.stderr)
                    os.system('echo from-child')
                    logging.info('from-logging')
                    logging.debug('unwanted')
                    return [str(level)]
                """);
        try (CapturedLog log = new CapturedLog("com.hazelcast.jet.python")) {
            assertThat(run(config, "a")).containsExactly("20");
            for (String text : List.of("from-init", "from-stdout é", "from-stderr", "from-child", "from-cleanup")) {
                assertThat(log.await(text)).startsWith("FINE ");
            }
            assertThat(log.lines()).anyMatch(line -> line.contains("from-logging"));
            assertThat(log.lines()).noneMatch(line -> line.contains("unwanted"));
        }
    }

    @Test
    void exitHooksRunAndFilesAreFlushedBeforeCleanup() {
        var config = project.file("cleanup.sh", "echo cleanup >> $OUT/order").handler("""
                        import atexit
                        unflushed = open('$OUT/order', 'a')
                        atexit.register(unflushed.write, 'atexit\\n')
                        """ + Project.ECHO);
        run(config, "a");
        assertThat(project.evidence("order")).containsExactly("atexit", "cleanup");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fork", "spawn", "forkserver"})
    void multiprocessingWorks(String method) {
        String source = """
                import multiprocessing
                def shout(item):
                    return item.upper()
                def transform_list(items):
                    with multiprocessing.get_context('%s').Pool(2) as pool:
                        return pool.map(shout, items)
                """.formatted(method);
        assertThat(run(project.handler(source), "a", "b")).containsExactly("A", "B");
        assertThat(run(project.file("model.v2.py", source).module("model.v2"), "a"))
                .containsExactly("A");
    }

    @ParameterizedTest
    @CsvSource({"fork, false", "spawn, false", "forkserver, false", "forkserver, true"})
    void aPoolsChildrenHaveTheirWorkersContextFromTheImportOn(String method, boolean forkAfterImport) {
        var config = project.handler("""
                import jetsnake, multiprocessing
                here = jetsnake.context()
                def describe(item):
                    return f"{here.parameters['model']} {here.worker_index} {here.lookup('for-children', [item])[0]}"
                def transform_list(items):
                    with multiprocessing.get_context('%s').Pool(1) as pool:
                        return [f'{here.worker_index} {text}' for text in pool.map_async(describe, items).get(60)]
                """.formatted(method));
        Jobs.member().getMap("for-children").put("a", "found");
        config.setParameter("model", "v7")
                .addLookupMap("for-children", String.class)
                .setForkAfterImport(forkAfterImport);

        assertThat(run(
                        Jobs.member(),
                        List.of("a", "a"),
                        stage -> Jobs.workers(config, 2).apply(stage.rebalance())))
                .containsExactlyInAnyOrder("0 v7 0 found", "1 v7 1 found");
    }

    @Test
    void exitHooksCanStillUseTheHandlersChildProcesses() {
        var config = project.handler("""
                import atexit, multiprocessing
                shared = multiprocessing.get_context('fork').Manager().dict(key='value')
                atexit.register(lambda: print(shared['key'], file=open('$OUT/hook', 'w'), flush=True))
                """ + Project.ECHO);
        run(config, "a");
        assertThat(project.evidence("hook")).containsExactly("value");
    }

    @Test
    @Tag("libraries")
    void joblibWorks() {
        var config = project.file("init.sh", "ln -s " + Shell.TOOLS + "/lib/*/site-packages/{joblib,cloudpickle} .")
                .handler("""
                        import joblib, os
                        def pid(item):
                            return str(os.getpid() != int(item))
                        def transform_list(items):
                            return joblib.Parallel(n_jobs=2)(joblib.delayed(pid)(os.getpid()) for _ in items)
                        """);
        assertThat(run(config, "a", "b")).containsExactly("True", "True");
    }

    @ParameterizedTest
    @ValueSource(strings = {"models.iris", "my-handlers.v-1", "email.handler", "json", "test", "jetsnake"})
    void moduleNamesMayBeDottedDashedOrTaken(String module) {
        project.file(module.replace('.', '/') + ".py", Project.ECHO);
        assertThat(run(project.module(module), "a")).containsExactly("echo-a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "my handler",
                "it's \"$(x)\"",
                "model.v1.2",
                "-c",
                "json",
                "logging",
                "time",
                "os",
                ".hidden",
                "é"
            })
    void aHandlerFileMayHaveAnyName(String name) {
        project.file(name + ".py", """
                import json, logging, os, time
                def transform_list(items):
                    return [json.dumps([logging.INFO, os.sep, time.time() > 0])]
                """);
        var config = new PythonServiceConfig().setHandlerFile(project.root() + "/" + name + ".py");
        assertThat(run(config, "a")).containsExactly("[20, \"/\", true]");
    }

    @Test
    void theProjectsModulesReachTheHandlerButNotTheWorker() {
        for (String name :
                "pickle struct logging traceback linecache ast tokenize unicodedata signal select".split(" ")) {
            project.file(name + ".py", "raise RuntimeError('the project module was imported')");
        }
        var config = project.file("token.py", "OWNER = 'project'").handler("""
                        import token
                        def transform_list(items):
                            return [token.OWNER + 'é'[int(item)] for item in items]
                        """);
        assertThat(run(config, "0")).containsExactly("projecté");
        assertThat(Jobs.failure(config, "1"))
                .contains("IndexError", "token.OWNER +")
                .doesNotContain("RuntimeError");
    }

    @Test
    void twoStagesFromOneDirectoryEachRunTheirOwnHandlerInTheirOwnCopy() {
        String source =
                "import os\nopen('mine', 'x')\ndef transform_list(items):\n    return [i + __name__ for i in items]";
        var config = project.file("first.py", source).file("second.py", source).module("first");
        List<String> results = run(Jobs.member(), List.of(">"), stage -> {
            var first = Jobs.oneWorker(config).apply(stage);
            return Jobs.oneWorker(config.setHandlerModule("second")).apply(first);
        });
        assertThat(results).containsExactly(">firstsecond");
    }
}
