package dev.sluice.examples.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Many applications have one. It must never be the one to answer a refusal. */
@RestControllerAdvice
class CatchAllAdvice {

    /** The body has no stated length, or the client could send its next request before Spring MVC had ended this one. */
    @ExceptionHandler
    ResponseEntity<InputStreamResource> caught(Exception exception) {
        byte[] text = ("caught " + exception.getClass().getSimpleName()).getBytes(UTF_8);
        return ResponseEntity.status(500)
                .contentType(MediaType.TEXT_PLAIN)
                .body(new InputStreamResource(new ByteArrayInputStream(text)));
    }
}
