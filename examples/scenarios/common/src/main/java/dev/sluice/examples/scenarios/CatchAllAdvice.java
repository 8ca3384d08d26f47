package dev.sluice.examples.scenarios;

import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Many applications have one. It must never be the one to answer a refusal. */
@RestControllerAdvice
class CatchAllAdvice {

    @ExceptionHandler
    ResponseEntity<String> caught(Exception exception) {
        return Wish.text(500, "caught " + exception.getClass().getSimpleName());
    }
}
