package io.jetsnake.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Tiny packages, so that tests of pip need no index. */
public final class Wheels {
    private Wheels() {}

    public static String fileName(String name, String version) {
        return name + "-" + version + "-py3-none-any.whl";
    }

    /** One module with {@code VALUE}, and a console script of the same name that prints that and its prefix. The value is in a data file too. */
    public static byte[] of(String name, String version, String value) {
        String info = name + "-" + version + ".dist-info/";
        Map<String, String> files = new TreeMap<>(Map.of(
                name + ".py",
                "import sys\nVALUE = '" + value + "'\ndef main():\n    print(VALUE, sys.prefix)\n",
                name + "-" + version + ".data/data/share/" + name + "/value.txt",
                value,
                info + "METADATA",
                "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n",
                info + "WHEEL",
                "Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                info + "entry_points.txt",
                "[console_scripts]\n" + name + " = " + name + ":main\n",
                info + "RECORD",
                ""));
        files.put(
                info + "RECORD",
                files.keySet().stream().map(file -> file + ",,\n").collect(Collectors.joining()));
        return zip(files);
    }

    public static byte[] zip(Map<String, String> files) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, String> file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue().getBytes(UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
