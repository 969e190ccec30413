package io.jetsnake.client.records;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The input as characters. It marks bytes that it cannot decode, so that their line is known, and bounds a record. */
final class InputText extends FilterReader {
    /** A noncharacter, which text does not hold. */
    private static final String UNDECODABLE = "\uFFFF";
    /** A quote that is never closed, or a file that is not text, must not fill the heap. */
    private static final long MAX_RECORD =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16);

    /** How files start that people take for text by mistake, in ISO 8859-1. */
    private static final Map<String, String> SIGNATURES = Map.of(
            "PAR1\025",
            "Parquet, which a Python program reads with read_parquet",
            "PK\003\004",
            "a zip archive or an Excel workbook. Unpack it, or save it as CSV",
            "\037\213",
            "compressed with gzip. Give it the extension .gz",
            "(\265/\375",
            "compressed with Zstandard. Unpack it, or use gzip");

    private final Charset charset;
    private long recordLine = 1;
    private long sinceRecord;

    private InputText(Reader in, Charset charset) {
        super(in);
        this.charset = charset;
    }

    /** A byte order mark overrides the charset: Excel and PowerShell write UTF-16 with one. */
    static InputText of(InputStream bytes, Charset declared) throws IOException {
        BufferedInputStream in = new BufferedInputStream(bytes, 1 << 16);
        refuseBinary(in);
        in.mark(3);
        int first = in.read();
        boolean utf8Mark = first == 0xEF && in.read() == 0xBB && in.read() == 0xBF;
        if (!utf8Mark) {
            in.reset();
        }
        Charset charset = utf8Mark ? UTF_8 : first >= 0xFE && declared.name().startsWith("UTF") ? UTF_16 : declared;
        var decoder = charset.newDecoder()
                .replaceWith(UNDECODABLE)
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE);
        return new InputText(new InputStreamReader(in, decoder), charset);
    }

    /** Reads no further than a signature matches, since a pipe may have no more yet. */
    private static void refuseBinary(BufferedInputStream in) throws IOException {
        in.mark(8);
        for (Map.Entry<String, String> signature : SIGNATURES.entrySet()) {
            int matched = 0;
            while (matched < signature.getKey().length()
                    && in.read() == signature.getKey().charAt(matched)) {
                matched++;
            }
            if (matched == signature.getKey().length()) {
                throw new BadInput(0, "it is " + signature.getValue());
            }
            in.reset();
        }
    }

    void startRecord(long line) {
        recordLine = line;
        sinceRecord = 0;
    }

    @Nullable
    String encodingProblem(String text) {
        return text.contains(UNDECODABLE)
                ? "it is not " + charset
                        + " text. Save the file as UTF-8, or name its encoding, such as windows-1252, with --encoding or Python's encoding="
                : null;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        sinceRecord += count;
        if (sinceRecord > MAX_RECORD) {
            throw new BadInput(
                    recordLine, "the record is longer than " + MAX_RECORD + " characters. Is a quote left open?");
        }
        return count;
    }
}
