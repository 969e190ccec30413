package io.jetsnake.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "run", description = "Runs a handler over lines of text on an embedded member, and prints the results.")
final class RunCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "PROJECT_OR_FILE", description = "A project directory, or one .py file.")
    private File project;

    @Option(names = "--handler", paramLabel = "MODULE[:FUNCTION]", description = "For a file, just :FUNCTION.")
    private String handler = "";

    @Option(names = "--input", paramLabel = "FILE", description = "UTF-8 text. Default: standard input.")
    private @Nullable File input;

    @Option(names = "--parallelism", paramLabel = "N", description = "Python processes. Default: 1.")
    private int parallelism = 1;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (parallelism < 1) {
            throw new ParameterException(command.commandLine(), "--parallelism must be at least 1");
        }
        Lanes lanes = new Lanes("jetsnake-run", parallelism);
        Pipeline pipeline = lanes.pipeline(PythonTransforms.mapUsingPythonBatch(config()));
        InputStream bytes = input == null ? System.in : new FileInputStream(input);
        Writer output = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8));
        BufferedReader lines =
                withoutByteOrderMark(new BufferedReader(new InputStreamReader(bytes, UTF_8.newDecoder())));
        HazelcastInstance member = Hazelcast.newHazelcastInstance(Loopback.member());
        try {
            Job job = member.getJet().newJob(pipeline);
            new Exchange(member, lanes).run(job, lines, output);
        } finally {
            member.shutdown();
        }
        return 0;
    }

    private static BufferedReader withoutByteOrderMark(BufferedReader text) throws IOException {
        try {
            text.mark(1);
            if (text.read() != '\uFEFF') {
                text.reset();
            }
            return text;
        } catch (CharacterCodingException e) {
            throw new IOException("the input is not UTF-8 text. Save it as UTF-8");
        }
    }

    private PythonServiceConfig config() {
        String[] parts = handler.split(":", 2);
        PythonServiceConfig config = new PythonServiceConfig();
        try {
            if (!project.isDirectory()) {
                config.setHandlerFile(project.getPath());
            } else if (parts[0].isBlank()) {
                throw new IllegalArgumentException("Name the project's module with --handler MODULE[:FUNCTION]");
            } else {
                config.setBaseDir(project.getPath()).setHandlerModule(parts[0]);
            }
            return parts.length == 2 ? config.setHandlerFunction(parts[1]) : config;
        } catch (IllegalArgumentException | JetException e) {
            throw new ParameterException(command.commandLine(), e.getMessage());
        }
    }
}
