package dev.sluice.examples.scenarios;

import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;

/** Any name is a user, whose password is "secret". */
public final class Users {

    private Users() {}

    public static UserDetails named(String name) {
        return User.withUsername(name)
                .password("{noop}secret")
                .roles(name.equals("admin") ? "SLUICE_ADMIN" : "USER")
                .build();
    }
}
