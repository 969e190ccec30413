package io.jetsnake.internal.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.internal.Deadline;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithProject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProjectFilesTest extends WithProject {
    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void theIgnoreFileTakesGitignoreSyntax(String lineEnd) throws IOException {
        for (String name :
                "a.log keep.log top sub/top sub/b.log sub/mine data/x docs/deep/er/x.md sub/data #x".split(" ")) {
            project.file(name, "");
        }
        String rules = "\uFEFF*.log\n# a comment\n\n!keep.log\n/top\ndata/\ndocs/**/*.md  \n\\#x\n";
        project.file(".jetsnakeignore", rules.replace("\n", lineEnd)).file("sub/.jetsnakeignore", "/mine\n!b.log");
        assertThat(ProjectFiles.of(project.root(), ""))
                .filteredOn(entry -> !entry.directory())
                .map(ProjectFiles.Entry::name)
                .containsExactly("keep.log", "sub/b.log", "sub/data", "sub/top");
    }

    @Test
    void aLinkThatLoopsOrDanglesIsRefusedByName() throws IOException {
        Path link = Files.createSymbolicLink(project.root().resolve("again"), project.root());
        assertThatThrownBy(() -> ProjectFiles.of(project.root(), "")).hasMessageContainingAll("again", "leads back");
        Files.delete(link);
        Files.createSymbolicLink(link, Path.of("missing"));
        assertThatThrownBy(() -> ProjectFiles.of(project.root(), ""))
                .hasMessageContainingAll("again", "points to nothing");
    }

    @Test
    void theHashDependsOnContentAndNotOnPlace() throws IOException {
        String hash = hashOf(project.file("a", "1"));
        assertThat(hashOf(new Project(temporary).file("a", "1"))).isEqualTo(hash);
        assertThat(hashOf(new Project(temporary).file("a", "2"))).isNotEqualTo(hash);
    }

    @Test
    void aPackedProjectGivesUpItsSpaceOnceNothingHoldsIt() throws IOException {
        Upload upload = Upload.of(ProjectFiles.of(project.file("a", "1").root(), ""));
        Path path = Path.of(upload.file().getPath());
        assertThat(path).isNotEmptyFile();
        upload = null;
        Waiting.await().until(() -> {
            System.gc();
            return Files.size(path) == 0;
        });
    }

    @Test
    void anArchiveEntryThatPointsOutsideIsRefused() {
        for (String name : List.of("../escaped", "a/../../escaped", temporary + "/escaped")) {
            var archive = new ByteArrayInputStream(Wheels.zip(Map.of(name, "x")));
            assertThatThrownBy(() -> Archive.unpack(archive, project.root(), Deadline.after(Duration.ofMinutes(1))))
                    .hasMessageContaining("points outside");
        }
        assertThat(temporary.resolve("escaped")).doesNotExist();
    }

    private static String hashOf(Project project) throws IOException {
        return Upload.of(ProjectFiles.of(project.root(), "")).sha256();
    }
}
