package dev.sluice.examples;

import java.util.List;
import java.util.function.Consumer;

/** A row of the table: steps that must get the same answers on each of its stages. */
record Scenario(String title, List<Stage> stages, Consumer<Play> steps) {

    Scenario(String title, Consumer<Play> steps) {
        this(title, Stage.all(), steps);
    }

    /** Takes the steps, and returns what a client saw. */
    List<String> playOn(Stage stage) {
        var play = new Play(stage);
        steps.accept(play);
        return play.transcript();
    }

    @Override
    public String toString() {
        return title;
    }
}
