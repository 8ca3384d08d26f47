package dev.sluice.neighbours.paths;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.oauth2.core.DefaultOAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.core.oidc.OidcIdToken;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationConverter;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationProvider;
import org.springframework.security.oauth2.server.resource.authentication.JwtGrantedAuthoritiesConverter;
import org.springframework.security.oauth2.server.resource.authentication.OpaqueTokenAuthenticationProvider;

/** Issues and checks bearer tokens. Each is given as the value of the header {@code Authorization}. */
final class Tokens {

    /** Both are of a user on the plan "pro". The second stands in for a sign-in at an OpenID provider. */
    static final String OPAQUE = "Bearer opaque";

    static final String OIDC = "Bearer oidc";

    static final String ROLE_PREFIX = "GROUP_";

    private static final SecretKey KEY = key(1);

    private Tokens() {}

    /** @param plan null for no such claim */
    static String jwt(String user, String plan, String... roles) {
        return signed(KEY, user, plan, roles);
    }

    static String forged(String user, String plan) {
        return signed(key(2), user, plan);
    }

    static AuthenticationManager checker() {
        var roles = new JwtGrantedAuthoritiesConverter();
        roles.setAuthoritiesClaimName("roles");
        roles.setAuthorityPrefix(ROLE_PREFIX);
        var converter = new JwtAuthenticationConverter();
        converter.setJwtGrantedAuthoritiesConverter(roles);
        var jwts = new JwtAuthenticationProvider(
                NimbusJwtDecoder.withSecretKey(KEY).build());
        jwts.setJwtAuthenticationConverter(converter);
        var opaque = new OpaqueTokenAuthenticationProvider(
                token -> new DefaultOAuth2AuthenticatedPrincipal(Map.of("sub", "opal", "plan", "pro"), List.of()));
        var oidcUser = new DefaultOidcUser(
                List.of(), new OidcIdToken("id", Instant.EPOCH, Instant.MAX, Map.of("sub", "otto", "plan", "pro")));
        return attempt -> switch ("Bearer " + attempt.getCredentials()) {
            case OPAQUE -> opaque.authenticate(attempt);
            case OIDC -> new UsernamePasswordAuthenticationToken(oidcUser, null, List.of());
            default -> jwts.authenticate(attempt);
        };
    }

    private static String signed(SecretKey key, String user, String plan, String... roles) {
        var jwt = new SignedJWT(
                new JWSHeader(JWSAlgorithm.HS256),
                new JWTClaimsSet.Builder()
                        .subject(user)
                        .claim("plan", plan)
                        .claim("roles", List.of(roles))
                        .build());
        try {
            jwt.sign(new MACSigner(key));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return "Bearer " + jwt.serialize();
    }

    private static SecretKey key(int seed) {
        byte[] bytes = new byte[32];
        bytes[0] = (byte) seed;
        return new SecretKeySpec(bytes, "HmacSHA256");
    }
}
