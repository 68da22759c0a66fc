# Writes data.csv, smooth.json and expected.json. Run it in this directory: Rscript generate.R
# The data are simulated here. Each case's name matches a statsmodels fit in test_fitted_models.py.
suppressMessages({library(MASS); library(lme4); library(nlme); library(mgcv); library(MuMIn)})
set.seed(1)
n <- 120
d <- data.frame(x = runif(n), z = rnorm(n), g = rep(1:12, each = 10), h = rep(1:2, 60))
d$w <- sample(1:3, n, TRUE)
d$w0 <- replace(d$w, 1:4, 0)
d$y <- 10 + sin(5 * d$x) + rnorm(12)[d$g] + (0.5 + rnorm(12, 0, 0.6)[d$g]) * d$z +
  rnorm(24, 0, 0.7)[2 * d$g + d$h - 2] + rnorm(n, 0, 0.6)
d$count <- rnbinom(n, mu = exp(1.2 + d$x), size = 3) * rbinom(n, 1, 0.75)
d$binary <- rbinom(n, 1, plogis(d$z))
d$trials <- sample(4:9, n, TRUE)
d$successes <- rbinom(n, d$trials, plogis(d$x - 0.5))
d$series <- as.numeric(arima.sim(list(ar = 0.6, ma = 0.3), n)) + d$z
d$walk <- cumsum(d$series)
d$gappy <- replace(d$series, c(20, 21, 70), NA)
d <- round(d, 4)
write.csv(d, "data.csv", row.names = FALSE, na = "")

# mgcv and statsmodels get the same basis and penalty, so that only the counting is compared.
basis <- unname(splines::bs(d$x, df = 6)[, ])
basis <- round(basis, 6)
penalty <- crossprod(diff(diag(6), differences = 2))
jsonlite::write_json(list(basis = basis, penalty = penalty), "smooth.json", digits = NA)
fit_gam <- function(response, family) {
  gam(d[[response]] ~ d$z + basis, family = family, paraPen = list(basis = list(penalty, sp = 1)))
}

# Families that none of these packages has are fitted by maximising their likelihood directly.
maximize_loglik <- function(log_probability, start) {
  control <- list(reltol = 1e-14, maxit = 5000)
  fit <- suppressWarnings(optim(start, function(p) -sum(log_probability(p)), method = "BFGS", control = control))
  structure(-fit$value, df = length(start), nobs = n, class = "logLik")
}
compute_mean <- function(p) exp(p[1] + p[2] * d$x)
inflate_zeros <- function(probability, logit) {
  log(plogis(logit) * (d$count == 0) + plogis(-logit) * probability)
}
compute_generalized_poisson <- function(p) {
  mu <- compute_mean(p); y <- d$count
  log(mu) + (y - 1) * log(mu + p[3] * y) - y * log1p(p[3]) - lgamma(y + 1) - (mu + p[3] * y) / (1 + p[3])
}

fits <- list(
  ols = lm(y ~ x + z, d),
  ols_aliased = lm(y ~ x + z + I(x + z), d),
  ols_no_intercept = lm(y ~ x - 1, d),
  wls = lm(y ~ x, d, weights = w),
  wls_zero_weights = lm(y ~ x, d, weights = w0),
  glm_gaussian = glm(y ~ x, gaussian, d, weights = w),
  glm_gaussian_log = glm(y ~ x, gaussian("log"), d),
  glm_gamma = glm(y ~ x, Gamma("log"), d),
  glm_gamma_weighted = glm(y ~ x, Gamma, d, weights = w),
  glm_inverse_gaussian = glm(y ~ x, inverse.gaussian("log"), d, weights = w),
  glm_poisson_offset = glm(count ~ x + offset(log(w)), poisson, d),
  glm_poisson_weighted = glm(count ~ x, poisson, d, weights = w),
  glm_cloglog = glm(binary ~ z, binomial("cloglog"), d),
  glm_binary_weighted = glm(binary ~ z, binomial, d, weights = w),
  glm_trials = glm(cbind(successes, trials - successes) ~ x, binomial, d),
  glm_proportion = glm(successes / trials ~ x, binomial, d, weights = trials),
  glm_fixed_theta = glm(count ~ x, negative.binomial(2), d),
  logit = glm(binary ~ z, binomial, d),
  probit = glm(binary ~ z, binomial("probit"), d),
  poisson = glm(count ~ x, poisson, d),
  negbin = glm.nb(count ~ x, d),
  geometric = glm(count ~ x, negative.binomial(1), d),
  negbin_p1 = maximize_loglik(function(p) {
    dnbinom(d$count, mu = compute_mean(p), size = compute_mean(p) / exp(p[3]), log = TRUE)
  }, c(1, 1, 0)),
  generalized_poisson = maximize_loglik(compute_generalized_poisson, c(1, 1, 1)),
  zero_inflated_poisson = maximize_loglik(function(p) {
    inflate_zeros(dpois(d$count, compute_mean(p)), p[3] + p[4] * d$z)
  }, c(1, 1, 0, 0)),
  zero_inflated_negbin = maximize_loglik(function(p) {
    inflate_zeros(dnbinom(d$count, mu = compute_mean(p), size = exp(p[4])), p[3])
  }, c(1, 1, 0, 0)),
  mixed_ml = lmer(y ~ x + z + (1 | g), d, REML = FALSE),
  mixed_nlme = lme(y ~ z, d, ~ 1 | g, method = "ML"),
  mixed_reml = lmer(y ~ x + z + (1 | g), d),
  mixed_slope = lmer(y ~ x + z + (z | g), d),
  mixed_uncorrelated = lmer(y ~ x + z + (z || g), d, REML = FALSE),
  mixed_nested = lmer(y ~ x + z + (1 | g / h), d, REML = FALSE),
  gam_gaussian = fit_gam("y", gaussian),
  gam_poisson = fit_gam("count", poisson),
  gam_probit = fit_gam("binary", binomial("probit")),
  arma = arima(d$series, c(1, 0, 1), method = "ML"),
  arma_regression = arima(d$series, c(1, 0, 0), xreg = d$z, method = "ML"),
  arma_missing = arima(d$gappy, c(1, 0, 0), method = "ML"),
  arima = arima(d$walk, c(1, 1, 1), method = "ML"),
  sarimax = arima(d$walk, c(1, 1, 0), list(order = c(1, 1, 0), period = 4), method = "ML")
)
expected <- lapply(fits, function(fit) {
  loglik <- logLik(fit)
  attr(loglik, "nobs") <- if (inherits(fit, "logLik")) n else nobs(fit)
  list(loglik = c(loglik), df = attr(loglik, "df"), nobs = attr(loglik, "nobs"),
       AIC = AIC(loglik), AICc = AICc(loglik), BIC = BIC(loglik))
})
jsonlite::write_json(expected, "expected.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)
