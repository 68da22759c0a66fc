# Writes expected.json. Run it in this directory: Rscript generate.R
suppressMessages(library(MuMIn))
options(na.action = "na.fail")
read_dataset <- function(name) read.csv(sprintf("../../../aiclab/data/datasets/%s.csv", name))
cement <- read_dataset("cement")
air <- na.omit(read_dataset("airquality"))
births <- read_dataset("birthwt")

describe_top_set <- function(top, new_data) {
  average <- model.avg(get.models(top, TRUE), rank = AICc)
  list_intervals <- function(full) {
    limits <- confint(average, level = 0.9, full = full)
    data.frame(name = rownames(limits), estimate = coef(average, full = full),
               lower = limits[, 1], upper = limits[, 2], row.names = NULL)
  }
  list(models = as.integer(rownames(top)), weights = c(Weights(top)),
       full = list_intervals(TRUE), conditional = list_intervals(FALSE),
       predictions = unname(predict(average, new_data, type = "response")))
}
expected <- list(
  cement = describe_top_set(subset(dredge(lm(y ~ ., cement)), delta <= 4), head(cement, 3)),
  airquality = describe_top_set(
    subset(dredge(lm(Ozone ~ Solar.R + Wind + Temp + Day, air)), delta <= 4), head(air, 3)),
  birthwt = describe_top_set(
    subset(dredge(glm(low ~ age + lwt + ftv, binomial, births)), delta <= 4), head(births, 3))
)

new_cement <- head(cement, 3)
predict_limits <- function(fit, ...) unname(predict(fit, new_cement, level = 0.9, ...))
fit <- lm(y ~ x1 + x2, cement)
expected$intervals <- list(
  confidence = predict_limits(fit, interval = "confidence"),
  prediction = predict_limits(fit, interval = "prediction"),
  weighted = predict_limits(update(fit, weights = x3), interval = "prediction", weights = ~x3)
)
# MuMIn gives no limits for a prediction, so apply its formula for a coefficient to each row.
top <- subset(dredge(lm(y ~ ., cement)), delta <= 4)
predictions <- lapply(get.models(top, TRUE), predict, new_cement, se.fit = TRUE)
expected$intervals$averaged <- t(sapply(1:3, function(row) {
  get_field <- function(name, index) sapply(predictions, function(p) p[[name]][index])
  average <- par.avg(get_field("fit", row), get_field("se.fit", row), Weights(top),
                     get_field("df", 1), level = 0.9)
  unname(average[c("Coefficient", "SE", "Lower CI", "Upper CI")])
}))
jsonlite::write_json(expected, "expected.json", digits = 10, pretty = TRUE)
