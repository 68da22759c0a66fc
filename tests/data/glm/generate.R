# Writes this directory's CSV files and R's results for them: Rscript generate.R [surveys]
# The data are simulated, except for Titanic (Dawson 1995), from R's datasets package.
suppressMessages({ library(MuMIn); library(MASS); library(jsonlite) })
options(na.action = "na.fail", warn = -1)
survey_count <- as.integer(c(commandArgs(TRUE), 12)[1])
control <- glm.control(epsilon = 1e-11, maxit = 200)
round_trip <- function(data, name) {
  write.csv(data, name, row.names = FALSE, quote = FALSE)
  read.csv(name, stringsAsFactors = TRUE)
}

set.seed(1)
n <- 60
data <- data.frame(x = round(runif(n), 3), z = round(runif(n), 3), g = sample(letters[1:3], n, TRUE))
mu <- 4 + 4 * data$x + 2 * (data$g == "b")
data <- transform(data,
  w = sample(1:3, n, TRUE), size = round(rgamma(n, 5, 5 / mu), 3), count = rnbinom(n, 4, mu = mu),
  present = rbinom(n, 1, mu / 16), hits = rbinom(n, 8, mu / 16)
)
data <- round_trip(data, "data.csv")

fit_model <- function(formula, family, link, data, weights = NULL) {
  arguments <- list(as.formula(formula), data = data, control = control)
  if (!is.null(weights)) arguments$weights <- as.name(weights)
  arguments$mustart <- if (family == "binomial") mu / 16 else mu  # R's own start can be invalid
  if (family == "negbin") return(do.call("glm.nb", c(arguments, link = as.name(link))))
  arguments$family <- get(sub("gamma", "Gamma", family))(link)
  do.call("glm", arguments)
}
links <- list(
  size = list(gaussian = c("log", "inverse"), gamma = c("inverse", "log", "identity")),
  count = list(poisson = "identity", negbin = "identity"),
  present = list(binomial = c("probit", "cloglog")),
  `cbind(hits, 8 - hits)` = list(binomial = c("probit", "cloglog", "log"))
)
fits <- list()
for (response in names(links)) for (family in names(links[[response]])) {
  for (link in links[[response]][[family]]) for (weights in list(NULL, "w")) {
    formula <- paste(response, "~ x + g")
    model <- fit_model(formula, family, link, data, weights)
    if (!model$converged || model$boundary) stop(family, " with the ", link, " link did not converge")
    prediction <- predict(model, data[1:2, ], type = "response", se.fit = TRUE)
    fits[[length(fits) + 1]] <- list(
      formula = formula, options = list(family = family, link = link, weights = weights),
      loglik = c(logLik(model)), df = attr(logLik(model), "df"), deviance = deviance(model),
      estimate = unname(coef(model)), se = unname(sqrt(diag(vcov(model)))),
      prediction = unname(prediction$fit), prediction_se = unname(prediction$se.fit),
      standardised = unname(rstandard(model)[1:2]), cooks = unname(cooks.distance(model)[1:2])
    )
  }
}

rank_models <- function(model, criterion = "AIC", ...) {
  table <- suppressMessages(dredge(model, rank = criterion, ...))
  list(numbers = as.integer(rownames(table)), scores = table[[match("delta", names(table)) - 1]])
}
count_model <- glm(count ~ x + z + g + w, poisson, data)
titanic <- round_trip(as.data.frame(Titanic), "titanic.csv")
passengers <- titanic[titanic$Freq > 0, ]
titanic_model <- glm(Survived ~ Class * Sex * Age, binomial, passengers, Freq)
rankings <- list(
  gamma = rank_models(glm(size ~ x * g + z, Gamma("log"), data, control = control), "AICc"),
  qaicc = rank_models(count_model, "QAICc", chat = 2.5),
  exclusive = rank_models(count_model, subset = !(x && z) && (g + w + z <= 1)),
  titanic = rank_models(titanic_model),
  titanic_counts = rank_models(glm(Freq ~ Class * Age * Survived, poisson, titanic))
)

# A species that is rare in one habitat, so that many surveys never find it there.
surveys <- do.call(rbind, lapply(seq_len(survey_count), function(survey) {
  habitat <- rep(c("bog", "fen", "pasture"), each = 8)
  temp <- round(rnorm(24), 2)
  abundance <- c(bog = 3, fen = 1, pasture = 0.08)[habitat] * exp(0.4 * temp)
  data.frame(survey, habitat, temp, count = rnbinom(24, 2, mu = abundance))
}))
surveys <- round_trip(surveys, "surveys.csv")
occupancy <- lapply(unname(split(surveys, surveys$survey)), function(rows) {
  binary <- do.call("glm", list(I(count > 0) ~ habitat * temp, "binomial", rows))
  counts <- do.call("glm", list(count ~ habitat * temp, "poisson", rows))
  list(
    binomial = rank_models(binary), poisson = rank_models(counts),
    step = AIC(step(binary, direction = "both", trace = 0)),
    negbin = AIC(glm.nb(count ~ habitat + temp, rows))
  )
})
expected <- list(fits = fits, rankings = rankings, occupancy = occupancy)
write_json(expected, "expected.json", auto_unbox = TRUE, digits = I(10), null = "null")
