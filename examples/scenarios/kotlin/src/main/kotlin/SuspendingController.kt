package dev.sluice.examples.scenarios.coroutines

import dev.sluice.annotation.CircuitProtected
import dev.sluice.annotation.RateLimited
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.withContext
import org.springframework.stereotype.Service
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.PathVariable
import org.springframework.web.bind.annotation.RestController

/** The delays make each function really suspend, so that it ends after its proxy has returned. */
@RestController
open class SuspendingController(private val prices: Prices) {

    private val cancelled = CompletableDeferred<String>()

    @GetMapping("/limited/{name}")
    @RateLimited(rate = "2/1h", key = "{#name, ip}")
    open suspend fun limited(@PathVariable name: String): String {
        delay(1)
        return "hello $name"
    }

    @GetMapping("/nothing")
    @RateLimited(rate = "1/1h", fallback = "stillNothing")
    open suspend fun nothing() = delay(1)

    private suspend fun stillNothing() = delay(1)

    @GetMapping("/stream", produces = ["text/event-stream"])
    @RateLimited(rate = "1/1h")
    open suspend fun stream(): Flow<String> = flowOf("one", "two")

    @GetMapping("/silent")
    @CircuitProtected(timeout = "500ms")
    open suspend fun silent(): String =
        try {
            awaitCancellation()
        } finally {
            cancelled.complete("cancelled")
        }

    @GetMapping("/silent/end")
    open suspend fun endOfSilence(): String = cancelled.await()

    @GetMapping("/price/{sku}")
    open suspend fun price(@PathVariable sku: String): String = withContext(CoroutineName("till")) { prices.of(sku) }
}

@Service
open class Prices {

    @RateLimited(rate = "3/1h", key = "header['X-User-ID']")
    @CircuitProtected(consecutiveFailures = 2, openFor = "1h", fallback = "lastKnown")
    open suspend fun of(sku: String): String {
        delay(1)
        check(sku != "broken")
        return "$sku at ${coroutineName()}"
    }

    private suspend fun lastKnown(sku: String, cause: Throwable): String {
        delay(1)
        return "$sku at ${coroutineName()} after ${cause.javaClass.simpleName}"
    }

    private suspend fun coroutineName() = currentCoroutineContext()[CoroutineName]?.name
}
