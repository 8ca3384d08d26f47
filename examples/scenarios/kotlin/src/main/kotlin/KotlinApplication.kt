// The tests wait for a log line that names an Application.
@file:JvmName("CoroutinesApplication")

package dev.sluice.examples.scenarios.coroutines

import org.springframework.boot.autoconfigure.SpringBootApplication
import org.springframework.boot.runApplication

@SpringBootApplication(proxyBeanMethods = false)
class KotlinApplication

fun main(args: Array<String>) {
    runApplication<KotlinApplication>(*args)
}
