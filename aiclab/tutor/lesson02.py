"""The questions of lesson 2, with their answers. Try them in the notebook first."""

from scipy.stats import norm

import aiclab
from aiclab.tutor import Answer, Tutor
from aiclab.tutor.snotel import load_snotel_sites

tutor = Tutor()

tutor.add_prediction(
    "forecasters",
    correct_letter="a",
    a="The likelihood ratio is 15 to 1 for the cautious one. The other thought 51 very unlikely.",
    b="A wide forecast lowers the density, but an error of 3σ lowers it much more.",
    c="Her forecast was precise, so it gave a very low density to a depth far from 45.",
)

tutor.add_prediction(
    "line",
    correct_letter="b",
    a="Two numbers do fix the line, but a line alone does not say how likely each residual is.",
    b="We had to supply an intercept, a slope and σ. All three are estimated, so all three count.",
    c="There are 23 forecasts, but they all follow from the same few numbers.",
)


@tutor.register_task("rival")
def build_rival_loglik_answer() -> Answer:
    sites = load_snotel_sites()
    depth, forecast = sites["Snow.Depth"], -90 + 0.019 * sites["Elevation"]
    log_densities = norm.logpdf(depth, forecast, 10)
    return Answer(
        log_densities.sum(),
        f"Hers is {log_densities.sum():.2f}. It is less negative than ours, and so it is better.",
        mistakes=[
            (
                -log_densities.sum(),
                "Keep the sign: each density is below 1, so its log is negative.",
            ),
            (
                log_densities.mean(),
                "That is the average log density. The log-likelihood is their sum.",
            ),
            (
                norm.logpdf(depth, forecast, 12).sum(),
                "Use her σ, which is 10, as well as her line.",
            ),
            (
                norm.logpdf(depth, forecast, 100).sum(),
                "`norm` takes the standard deviation, not the variance.",
            ),
            (0, "That looks like the likelihood itself. Add up the logs of the densities."),
        ],
    )


@tutor.register_task("mean_only")
def build_mean_only_loglik_answer() -> Answer:
    sites = load_snotel_sites()
    depth, elevation_model = sites["Snow.Depth"], aiclab.fit("Snow.Depth ~ Elevation", sites)

    def compute_loglik(sigma: float) -> float:
        return float(norm.logpdf(depth, depth.mean(), sigma).sum())

    max_loglik = compute_loglik(depth.std(ddof=0))
    return Answer(
        max_loglik,
        f"Its σ is {depth.std(ddof=0):.1f} inches, and its log-likelihood is below the line's by "
        f"{elevation_model.loglik - max_loglik:.2f}.",
        mistakes=[
            (
                compute_loglik(depth.std()),
                "Very close. For the maximum, divide RSS by n, not n − 1.",
            ),
            (
                compute_loglik(elevation_model.residuals.std(ddof=0)),
                "That uses the line's σ. This model has larger residuals, so its σ is larger.",
            ),
            (compute_loglik(depth.var(ddof=0)), "That uses the variance. Take its square root."),
            (
                elevation_model.loglik,
                "That is the line's log-likelihood. Forecast the mean at every site.",
            ),
            (-max_loglik, "Keep the sign: each density is below 1, so its log is negative."),
        ],
        tolerance=0.006,
    )


@tutor.register_task("counts")
def build_parameter_counts_answer() -> Answer:
    return Answer(
        [2, 5, 6],
        "Each has an intercept and σ, and then 0, 3 and 4 further coefficients.",
        mistakes=[
            ([1, 4, 5], "Each is 1 too low. Did you count σ as well as the intercept?"),
            ([0, 3, 4], "Those are the slopes. Add the intercept and σ."),
            ([2, 5, 7], "Two are right. One aspect is the baseline, so it has no dummy variable."),
            ([2, 5, 4], "Two are right. Aspect is one predictor, but needs several coefficients."),
            ([2, 4, 6], "Two are right. Elevation squared has a coefficient of its own."),
            ([1, 5, 6], "Two are right. The mean-only model has a σ too."),
        ],
    )
