package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.Id;
import org.springframework.data.map.repository.config.EnableMapRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.data.repository.Repository;

/** Spring Data generates these beans from their interfaces. */
class RepositoriesIT {

    public record Book(@Id String id, String title) {}

    @RateLimited(rate = "1/1h")
    interface Books extends CrudRepository<Book, String> {
        List<Book> findByTitle(String title);
    }

    @RateLimited(rate = "1/1h")
    interface Archive extends CrudRepository<Book, String> {

        @Override
        void deleteById(String id);
    }

    interface Loans extends CrudRepository<Book, String> {
        @Override
        @RateLimited(rate = "1/1h", key = "#id", fallback = "placeholder")
        Optional<Book> findById(String id);

        default Optional<Book> placeholder(String id) {
            return Optional.of(new Book(id, "one of " + count()));
        }
    }

    @CircuitProtected(name = "stock", fallback = "unknown")
    interface Stock extends Repository<Book, String> {
        boolean existsById(String id);

        default boolean unknown() {
            return true;
        }
    }

    @EnableMapRepositories(considerNestedRepositories = true)
    static class Repositories {}

    private static final App app = App.withoutServer(Repositories.class).start();

    @BeforeEach
    void startAfresh() {
        app.bean(Limiters.class).resetAll();
    }

    @Test
    void aRepositorysAnnotationCoversItsQueriesAndWhatItInherits() {
        Books books = app.bean(Books.class);

        assertThat(books.findByTitle("Emma")).isEmpty();
        assertThatThrownBy(() -> books.findByTitle("Emma")).isInstanceOf(RateLimitExceededException.class);
        assertThat(books.findById("1")).isEmpty();
        assertThatThrownBy(() -> books.findById("1")).isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void eachRepositoryHasQuotasOfItsOwnUnderItsName() {
        for (CrudRepository<Book, String> each : List.of(app.bean(Books.class), app.bean(Archive.class))) {
            assertThat(each.count()).isZero();
            assertThat(assertThrows(RateLimitExceededException.class, each::count)
                            .name())
                    .isEqualTo(each instanceof Books ? "books-count" : "archive-count");
        }
    }

    @Test
    void aRedeclaredMethodIsGuardedThroughEitherInterface() {
        Loans loans = app.bean(Loans.class);
        CrudRepository<Book, String> general = loans;

        assertThat(loans.findById("1")).isEmpty();
        assertThat(loans.findById("1")).contains(new Book("1", "one of 0"));
        assertThat(general.findById("1")).contains(new Book("1", "one of 0"));
        assertThat(general.findById("2")).isEmpty();
    }

    @Test
    void aRedeclaredMethodKeepsTheNameUnderWhichItsUsageIsStored() {
        Archive archive = app.bean(Archive.class);
        Book book = archive.save(new Book("1", "Emma"));
        archive.deleteById(book.id());

        assertThat(assertThrows(RateLimitExceededException.class, () -> archive.deleteById(book.id()))
                        .name())
                .isEqualTo("archive-delete-by-id-95bb21e4");
    }

    @Test
    void aDefaultMethodAnswersABreakersFailure() {
        assertThat(app.bean(Stock.class).existsById("1")).isFalse();
        assertThat(app.bean(Stock.class).existsById(null)).isTrue();
        Breakers.assertCounted(app, "stock", 1, 1);
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
