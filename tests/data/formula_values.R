# Writes formula_values.json: Rscript formula_values.R, in this directory.
library(splines)
cars <- read.csv("mtcars.csv")
cars$kind <- c("tax_all_x", "a~b", "offset(")[cars$cyl / 2 - 1]
cars$cover <- pmax(cars$hp - 120, 0)
cars$gappy <- replace(cars$qsec, c(2, 15, 16, 17, 28), NA)
new <- cars[c(3, 9, 20), ]
new$wt <- c(1.2, 3.3, 5.8)  # two are outside the fitted range
terms <- c(
  "I(wt^2)", "I(-wt^2 + 2^-wt)", "I(hp %% 7 * wt)", "I(wt * (hp %% 7))", "I((am == 1) + (vs == 1))",
  "I(wt > 3 & !vs | am)", "I(cyl %in% c(4, 6))", "I(kind %in% 'a~b')", "I(kind == 'tax_all_x')",
  "I(kind != 'offset(')", "I(factor(cyl) == '6')", "exp(wt > 3)", "wt + offset(log(hp))",
  "cbind(wt, hp)", "log(wt)", "log(wt, 3)", "log(wt, base = 10)", "log2(wt)", "log10(wt)", "log1p(wt)",
  "exp(wt)", "sqrt(wt)", "abs(wt - 3)", "sin(wt * pi)", "cos(wt)", "tan(wt)", "asin(sqrt(wt / 6))",
  "floor(wt)", "ceiling(wt)", "qlogis(wt / 6)", "plogis(wt)", "round(wt)", "round(wt, 2)",
  "round(drat, digits = 1)", "round(hp, -1)", "pmax(wt, drat, gear)", "pmin(wt, drat, 3.2)",
  "ifelse(wt > 3, hp, 0)", "ifelse(am, 'manual', 'auto')", "factor(cyl)", "as.factor(gear)",
  "factor(cyl, levels = c(8, 4, 6))", "relevel(factor(cyl), ref = '6')",
  "relevel(factor(cyl), ref = 3)", "relevel(factor(kind), ref = 'a~b')", "as.numeric(wt > 3)",
  "as.numeric(factor(carb))", "as.numeric(factor(carb, levels = c(8, 7, 6, 4, 3, 2, 1)))",
  "cut(hp, 3)", "cut(wt, c(-Inf, 2.5, 3.44, Inf))", "cut(wt, c(1, 2.5, 3.44, 6), right = FALSE)",
  "cut(hp, c(52, 110, 335), include.lowest = TRUE)", "cut(hp, c(0, 10, 100, 400), c('a', 'b', 'c'))",
  "poly(wt, 3)", "poly(wt, degree = 2, raw = TRUE)", "scale(wt)", "scale(wt, center = FALSE)",
  "scale(wt, center = 3, scale = 2)", "I(wt - mean(wt))", "I(wt > median(wt))", "I(wt / sd(wt))", "I(wt - min(wt))",
  "I(wt / max(wt))", "I(wt / sum(wt))", "I(gappy - mean(gappy, na.rm = TRUE))",
  "bs(wt)", "bs(wt, df = 5)", "bs(wt, knots = c(2, 4), degree = 1)", "bs(cover, df = 6)",
  "bs(wt, 5, intercept = TRUE) - 1", "bs(wt, 5, Boundary.knots = c(1, 6))", "gappy + bs(wt, df = 5)",
  "ns(wt)", "ns(wt, 3)", "ns(wt, knots = 3)", "ns(cover, 4)", "ns(wt, 4, intercept = TRUE) - 1",
  "ns(wt, 3, Boundary.knots = c(2, 5))", "gappy + ns(wt, 4)", "gappy + scale(wt)", "gappy + cut(wt, 3)",
  "(wt + hp + qsec + drat)^3", "wt * hp * qsec - wt:hp:qsec", "(wt + hp) * (qsec + drat)",
  "(wt + hp) / qsec", "(wt + hp) %in% (qsec + drat)", "(1 + wt):hp", "0 + wt + 1", "-1 + wt", "wt + -1",
  "ifelse(am == 0, gappy, 0)", "ifelse(gappy > 18, kind, 'other')", "ifelse(vs, gappy > 19, wt > 3)",
  "pmax(gappy, 5 * wt, na.rm = TRUE)", "pmin(gappy, 5 * wt)", "I(gappy > 18 | wt > 5)",
  "I(gappy > 18 & wt < 5)", "I(round(gappy) %in% c(17, 18))", "I(scale(gappy) * scale(wt))",
  "ifelse(is.na(gappy), mean(gappy, na.rm = TRUE), gappy)", "I(wt - mean(gappy, na.rm = TRUE))",
  "I((am == 1) == 'TRUE')", "relevel(factor(wt > 3), ref = 'TRUE')", "I(-I(am == 1))",
  "I((wt - min(wt)) / (max(wt) - min(wt)))", "I(carb %in% 1:3)", "I(carb %in% c(2:-1, 4:6, '8'))",
  "factor(gear, levels = 5:3)", "cut(drat, seq(2.7, 5.1, by = 0.6))",
  "factor(cyl, c('8', '6', '4'), labels = c('large', 'small', 'small'))"
)
# R recomputes these from the new rows, where aiclab remembers the fitted ones.
stateful <- "mean|median|sd\\(|min\\(wt\\)|I\\(scale|max\\(wt\\)|sum|as.numeric\\(f|cut\\(.., 3|relevel"
cases <- lapply(terms, function(term) {
  model <- lm(as.formula(paste("mpg ~", term)), cars)
  case <- list(term = term, aic = AIC(model), coefficients = I(unname(coef(model))))
  if (!grepl(stateful, term)) case$predictions <- unname(suppressWarnings(predict(model, new)))
  jsonlite::toJSON(case, auto_unbox = TRUE, digits = I(10))
})
writeLines(c("[", paste(unlist(cases), collapse = ",\n"), "]"), "formula_values.json")
