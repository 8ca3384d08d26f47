package dev.sluice.examples.shop;

import dev.sluice.annotation.RateLimited;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Five wrong passwords in 15 minutes block that name at that address for an hour. Right ones cost nothing. */
@RestController
public class LoginController {

    private final Backend backend;

    LoginController(Backend backend) {
        this.backend = backend;
    }

    @PostMapping("/api/login")
    @RateLimited(name = "login", rate = "5/15m", key = "{#username, ip}", refundIf = "status < 300", blockFor = "1h")
    public ResponseEntity<String> login(@RequestParam String username, @RequestParam String password) {
        return backend.accepts(password)
                ? ResponseEntity.ok("Welcome")
                : ResponseEntity.status(HttpStatus.FORBIDDEN).body("Wrong name or password");
    }
}
