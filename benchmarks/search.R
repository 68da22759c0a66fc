# R's side of search.py, which writes the CSV files and reads "name<TAB>seconds" back.
suppressMessages({ library(MuMIn); library(leaps); library(MASS) })
options(na.action = "na.fail")
crime <- read.csv("crime.csv"); births <- read.csv("births.csv"); mixed <- read.csv("mixed.csv")

report_timing <- function(name, repeat_count, workload, scale = 1) {
  seconds <- replicate(repeat_count, system.time(suppressMessages(workload()))[["elapsed"]])
  cat(name, "\t", median(seconds) * scale, "\n", sep = "")
}
fit_births_model <- function() {
  glm(low ~ age + lwt + race + smoke + ptl + ht + ui + ftv, binomial, births)
}

report_timing("UScrime table", 5, function() {
  regsubsets(Crime ~ ., crime, nvmax = 15, nbest = choose(15, 7), really.big = TRUE)
})
if (commandArgs(TRUE)[1] == "full") {
  report_timing("UScrime coefficients", 1, function() dredge(lm(Crime ~ ., crime), rank = "AIC"))
}
report_timing("UScrime step", 15, function() step(lm(Crime ~ ., crime), direction = "both", trace = 0))
report_timing("birthwt logistic", 5, function() dredge(fit_births_model(), rank = "AIC"))
report_timing("birthwt step", 15, function() step(fit_births_model(), direction = "both", trace = 0))
report_timing("factors and interactions", 5, function() dredge(lm(y ~ (a + b + f + g)^2, mixed), rank = "AIC"))
report_timing("interactions step", 15, function() {
  step(lm(y ~ (a + b + f + g)^2, mixed), direction = "both", trace = 0)
})
report_timing("weights", 5, function() {
  dredge(lm(y ~ a + b + c + d + e + f + g, mixed, weights = w), rank = "AIC")
})
report_timing("Poisson", 5, function() {
  model <- glm(k ~ a + b + c + d + e + f + g + offset(log(w)), poisson, mixed)
  dredge(model, rank = "AIC", fixed = "offset(log(w))")
})
report_timing("negative binomial", 3, function() {
  model <- glm.nb(k ~ a + b + c + d + e + f + g + offset(log(w)), mixed)
  dredge(model, rank = "AIC", fixed = "offset(log(w))")
})
# Every search costs about the same, so 200 are timed and scaled up.
set.seed(1)
report_timing("10,000 searches on noise", 1, scale = 50, function() {
  for (run in 1:200) {
    crime$Crime <- rnorm(nrow(crime))
    step(lm(Crime ~ ., crime), direction = "both", trace = 0)
  }
})
