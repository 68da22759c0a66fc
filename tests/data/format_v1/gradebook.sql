BEGIN TRANSACTION;
CREATE TABLE aiclab_result (assignment TEXT, student TEXT, result TEXT, PRIMARY KEY (assignment, student));
INSERT INTO "aiclab_result" VALUES('hw2','20231234','{"student": "20231234", "key": "20231234", "name": "", "work": "689a090dbe53e63aaffa91efb8c7d995", "terms": "1f835b2896c1737f3ac6910a992d2b6a", "limits": "", "failure": "", "notes": [], "scores": {"evidence-test": {"marks": 4.0, "passed": true, "parts": [{"points": 0.5, "claim": "\u0394 is right for three models", "fault": "", "hint": ""}, {"points": 0.5, "claim": "The weights are right for three models", "fault": "", "hint": ""}, {"points": 1.0, "claim": "\u0394 is right for unseen scores, negative ones too", "fault": "", "hint": ""}, {"points": 1.0, "claim": "The weights are right for unseen scores", "fault": "", "hint": ""}, {"points": 1.0, "claim": "The weights stay right when AIC is in the thousands", "fault": "", "hint": ""}], "reason": ""}, "table-test": {"marks": 5.0, "passed": true, "parts": [{"points": 1.0, "claim": "The table has the six columns, and the published winner on top", "fault": "", "hint": ""}, {"points": 1.0, "claim": "The candidates are all eight models, the mean-only model among them", "fault": "", "hint": ""}, {"points": 1.0, "claim": "On unseen data, each formula has its own df, log-likelihood and AIC", "fault": "", "hint": ""}, {"points": 1.0, "claim": "On unseen data, the rows run from best to worst", "fault": "", "hint": ""}, {"points": 1.0, "claim": "On unseen data, \u0394 and the weights belong to their rows", "fault": "", "hint": ""}], "reason": ""}, "ranking-test": {"marks": 4.0, "passed": true, "parts": [{"points": 0.0, "claim": "The four answers are of the right kind", "fault": "", "hint": ""}, {"points": 1.0, "claim": "top_terms names the predictors of your top model", "fault": "", "hint": ""}, {"points": 1.0, "claim": "top_weight is its weight among the 32", "fault": "", "hint": ""}, {"points": 1.0, "claim": "mean_only_delta is the mean-only model''s \u0394", "fault": "", "hint": ""}, {"points": 1.0, "claim": "near_ties counts the models with \u0394 below 2", "fault": "", "hint": ""}], "reason": ""}, "useless-test": {"marks": 4.0, "passed": true, "parts": [{"points": 0.0, "claim": "The gain and the change agree with each other", "fault": "", "hint": ""}, {"points": 0.5, "claim": "passengers finds the one in the full Snotel model", "fault": "", "hint": ""}, {"points": 1.0, "claim": "raffle_gain is the rise in your top model''s log-likelihood", "fault": "", "hint": ""}, {"points": 1.0, "claim": "raffle_change is the change in its AIC", "fault": "", "hint": ""}, {"points": 1.0, "claim": "passengers is right on unseen data, with terms close to the line", "fault": "", "hint": ""}, {"points": 0.5, "claim": "passengers is right for models with a single term", "fault": "", "hint": ""}], "reason": ""}, "rule": {"marks": 3.0, "passed": true, "parts": [], "reason": ""}}, "remarks": [], "ids": ["20231234"], "answers": {"evidence-test": "4888dae3b89f67a806d9add0933ab889", "table-test": "51274c2984a233ca5109a6a436ffc3b7", "ranking-test": "828cc87c7708bbeb64254c7b374cebb7", "useless-test": "d61aef3bfcc4fc46e9fffdc1eca9b4ee", "report": "29a08f7533cb7c3273e05714144e8994", "rule": "29a08f7533cb7c3273e05714144e8994"}, "cleared": {}}');
INSERT INTO "aiclab_result" VALUES('hw2','20235678','{"student": "20235678", "key": "20235678", "name": "", "work": "f4fb0da67451a3be0cd9873da5754578", "terms": "1f835b2896c1737f3ac6910a992d2b6a", "limits": "", "failure": "", "notes": [], "scores": {"evidence-test": {"marks": 2.5, "passed": false, "parts": [{"points": 0.5, "claim": "\u0394 is right for three models", "fault": "wrong", "hint": "Subtract the lowest AIC from each, and keep the order."}, {"points": 0.5, "claim": "The weights are right for three models", "fault": "", "hint": ""}, {"points": 1.0, "claim": "\u0394 is right for unseen scores, negative ones too", "fault": "wrong", "hint": ""}, {"points": 1.0, "claim": "The weights are right for unseen scores", "fault": "", "hint": ""}, {"points": 1.0, "claim": "The weights stay right when AIC is in the thousands", "fault": "", "hint": ""}], "reason": ""}, "table-test": {"marks": 5.0, "passed": true, "parts": [{"points": 1.0, "claim": "The table has the six columns, and the published winner on top", "fault": "", "hint": ""}, {"points": 1.0, "claim": "The candidates are all eight models, the mean-only model among them", "fault": "", "hint": ""}, {"points": 1.0, "claim": "On unseen data, each formula has its own df, log-likelihood and AIC", "fault": "", "hint": ""}, {"points": 1.0, "claim": "On unseen data, the rows run from best to worst", "fault": "", "hint": ""}, {"points": 1.0, "claim": "On unseen data, \u0394 and the weights belong to their rows", "fault": "", "hint": ""}], "reason": ""}, "ranking-test": {"marks": 4.0, "passed": true, "parts": [{"points": 0.0, "claim": "The four answers are of the right kind", "fault": "", "hint": ""}, {"points": 1.0, "claim": "top_terms names the predictors of your top model", "fault": "", "hint": ""}, {"points": 1.0, "claim": "top_weight is its weight among the 32", "fault": "", "hint": ""}, {"points": 1.0, "claim": "mean_only_delta is the mean-only model''s \u0394", "fault": "", "hint": ""}, {"points": 1.0, "claim": "near_ties counts the models with \u0394 below 2", "fault": "", "hint": ""}], "reason": ""}, "useless-test": {"marks": 4.0, "passed": true, "parts": [{"points": 0.0, "claim": "The gain and the change agree with each other", "fault": "", "hint": ""}, {"points": 0.5, "claim": "passengers finds the one in the full Snotel model", "fault": "", "hint": ""}, {"points": 1.0, "claim": "raffle_gain is the rise in your top model''s log-likelihood", "fault": "", "hint": ""}, {"points": 1.0, "claim": "raffle_change is the change in its AIC", "fault": "", "hint": ""}, {"points": 1.0, "claim": "passengers is right on unseen data, with terms close to the line", "fault": "", "hint": ""}, {"points": 0.5, "claim": "passengers is right for models with a single term", "fault": "", "hint": ""}], "reason": ""}, "rule": {"marks": 0.0, "passed": false, "parts": [], "reason": ""}}, "remarks": [{"rule": "p-value", "severity": "violation", "place": "your report", "quote": "All of its predictors are significant (p < 0.05).", "explanation": "A p-value assumes that the model was fixed before the data were seen, so after selection it comes out too small.", "suggestion": "Give the AIC evidence instead: \"Dropping Elevation raises AIC by 29.\" See lesson 8."}], "ids": ["20235678"], "answers": {"evidence-test": "4538f7fae5049367934d9d39a4017383", "table-test": "51274c2984a233ca5109a6a436ffc3b7", "ranking-test": "828cc87c7708bbeb64254c7b374cebb7", "useless-test": "d61aef3bfcc4fc46e9fffdc1eca9b4ee", "report": "4821dc4293a1751b854ed93eb620f180", "rule": "74a65d02042ba9c11f32475108e688b4"}, "cleared": {}}');
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('84456e94c45a4526b2c3326a8d896681','hw2',NULL,'default_course');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('ce29e2d75c3045c8b5d1237542fe9e2c','student-id','0448cfc52e204dcc97301d793154389a','SolutionCell');
INSERT INTO "base_cell" VALUES('a9cf1bec02614ef6bd9ac70122528858','evidence','0448cfc52e204dcc97301d793154389a','SolutionCell');
INSERT INTO "base_cell" VALUES('9442eb00e1b0456fa271084277bba2c6','evidence-test','0448cfc52e204dcc97301d793154389a','GradeCell');
INSERT INTO "base_cell" VALUES('aad697b207a741ae930b1b8a671e67e0','table','0448cfc52e204dcc97301d793154389a','SolutionCell');
INSERT INTO "base_cell" VALUES('ecc5012b6c6644158ce5d8e7b93e7287','table-test','0448cfc52e204dcc97301d793154389a','GradeCell');
INSERT INTO "base_cell" VALUES('5fea5a0c52d442fa94a3a225fe44d865','ranking','0448cfc52e204dcc97301d793154389a','SolutionCell');
INSERT INTO "base_cell" VALUES('8dfafb8718fb4ba3a87bb9e60863c608','ranking-test','0448cfc52e204dcc97301d793154389a','GradeCell');
INSERT INTO "base_cell" VALUES('d4161834c6294e0f85582fbb94b09f68','useless','0448cfc52e204dcc97301d793154389a','SolutionCell');
INSERT INTO "base_cell" VALUES('29405e12ccf84664a401254c9b3527f5','useless-test','0448cfc52e204dcc97301d793154389a','GradeCell');
INSERT INTO "base_cell" VALUES('a2696e617a9a423095bfeb66fceff0fb','diagnostics','0448cfc52e204dcc97301d793154389a','SolutionCell');
INSERT INTO "base_cell" VALUES('0cb77042f523499ebb102a1dffbd13ef','report','0448cfc52e204dcc97301d793154389a','GradeCell');
INSERT INTO "base_cell" VALUES('b92d8989c8254cc0a084aa6f20d38766','report','0448cfc52e204dcc97301d793154389a','SolutionCell');
INSERT INTO "base_cell" VALUES('09216dd601294fdebd9a05a1fdf4aa85','rule','0448cfc52e204dcc97301d793154389a','GradeCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('f5511d245af744eca17d7145595d27a9','0768d0384a6b4aa09e0b05f76351a1ae','ce29e2d75c3045c8b5d1237542fe9e2c',NULL,NULL);
INSERT INTO "comment" VALUES('d7fc573897cc475390129c23b20c5272','0768d0384a6b4aa09e0b05f76351a1ae','a9cf1bec02614ef6bd9ac70122528858',NULL,NULL);
INSERT INTO "comment" VALUES('a62d368195104cc28bacfcf8e047c112','0768d0384a6b4aa09e0b05f76351a1ae','aad697b207a741ae930b1b8a671e67e0',NULL,NULL);
INSERT INTO "comment" VALUES('c56cc54e8c4c487eb176ff5ea809e006','0768d0384a6b4aa09e0b05f76351a1ae','5fea5a0c52d442fa94a3a225fe44d865',NULL,NULL);
INSERT INTO "comment" VALUES('e84a8da894bf4d6994ffa2a22bc278e3','0768d0384a6b4aa09e0b05f76351a1ae','d4161834c6294e0f85582fbb94b09f68',NULL,NULL);
INSERT INTO "comment" VALUES('d508f0b31d0847efb240bc87091512e3','0768d0384a6b4aa09e0b05f76351a1ae','a2696e617a9a423095bfeb66fceff0fb',NULL,NULL);
INSERT INTO "comment" VALUES('c28edb3648734f438c40ca8a46f67fef','0768d0384a6b4aa09e0b05f76351a1ae','b92d8989c8254cc0a084aa6f20d38766',NULL,'Give the **weights** too (20231234).');
INSERT INTO "comment" VALUES('cddd1dde3cf8493aa84810a22cc6e176','7663ebf0c9af4704a35406df71f3c675','ce29e2d75c3045c8b5d1237542fe9e2c',NULL,NULL);
INSERT INTO "comment" VALUES('d3dc5459a30a44809233a328f1e1de63','7663ebf0c9af4704a35406df71f3c675','a9cf1bec02614ef6bd9ac70122528858',NULL,NULL);
INSERT INTO "comment" VALUES('4524136fc7bf4716a4748648bc60cb41','7663ebf0c9af4704a35406df71f3c675','aad697b207a741ae930b1b8a671e67e0',NULL,NULL);
INSERT INTO "comment" VALUES('17d3968f878b44a8bd14eff401ea40f3','7663ebf0c9af4704a35406df71f3c675','5fea5a0c52d442fa94a3a225fe44d865',NULL,NULL);
INSERT INTO "comment" VALUES('00f7a34e844e48b08e9b309fccaa514f','7663ebf0c9af4704a35406df71f3c675','d4161834c6294e0f85582fbb94b09f68',NULL,NULL);
INSERT INTO "comment" VALUES('fc3f53a5312440daa553b1486b613c54','7663ebf0c9af4704a35406df71f3c675','a2696e617a9a423095bfeb66fceff0fb',NULL,NULL);
INSERT INTO "comment" VALUES('5bc2b7fb1c674776943d663dc3952fd8','7663ebf0c9af4704a35406df71f3c675','b92d8989c8254cc0a084aa6f20d38766',NULL,'Give the **weights** too (20235678).');
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('d12a8bc7100847b0b3f9cb84a618c63a','0768d0384a6b4aa09e0b05f76351a1ae','9442eb00e1b0456fa271084277bba2c6',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('83e4ecdc96a64fac85b6e5c5705e9317','0768d0384a6b4aa09e0b05f76351a1ae','ecc5012b6c6644158ce5d8e7b93e7287',5.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('f323f99dd40c4a6cb32af7c51663959e','0768d0384a6b4aa09e0b05f76351a1ae','8dfafb8718fb4ba3a87bb9e60863c608',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('2d9df7535e05405ca7059a4ba2346995','0768d0384a6b4aa09e0b05f76351a1ae','29405e12ccf84664a401254c9b3527f5',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a4ddd2025ec34106a5536ee9ba0d30ad','0768d0384a6b4aa09e0b05f76351a1ae','0cb77042f523499ebb102a1dffbd13ef',NULL,4.5,NULL,0);
INSERT INTO "grade" VALUES('8c5662bef3cc463eaeba19336b9fcaca','0768d0384a6b4aa09e0b05f76351a1ae','09216dd601294fdebd9a05a1fdf4aa85',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ae96adc3d86e4712907d5bc83a24197d','7663ebf0c9af4704a35406df71f3c675','9442eb00e1b0456fa271084277bba2c6',2.5,NULL,NULL,0);
INSERT INTO "grade" VALUES('4bc97c24c3f445b19d8933d961573d7f','7663ebf0c9af4704a35406df71f3c675','ecc5012b6c6644158ce5d8e7b93e7287',5.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('471912d3d21544eabbbe1a65f774ad49','7663ebf0c9af4704a35406df71f3c675','8dfafb8718fb4ba3a87bb9e60863c608',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('0c1106d289be466cbd8ec536477d377e','7663ebf0c9af4704a35406df71f3c675','29405e12ccf84664a401254c9b3527f5',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('511999f1c2c045e08f0ef035973f3879','7663ebf0c9af4704a35406df71f3c675','0cb77042f523499ebb102a1dffbd13ef',NULL,2.0,NULL,0);
INSERT INTO "grade" VALUES('99021667afcd42a8a5913c6bf6576ffb','7663ebf0c9af4704a35406df71f3c675','09216dd601294fdebd9a05a1fdf4aa85',0.0,1.0,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('9442eb00e1b0456fa271084277bba2c6',4.0,'code');
INSERT INTO "grade_cells" VALUES('ecc5012b6c6644158ce5d8e7b93e7287',5.0,'code');
INSERT INTO "grade_cells" VALUES('8dfafb8718fb4ba3a87bb9e60863c608',4.0,'code');
INSERT INTO "grade_cells" VALUES('29405e12ccf84664a401254c9b3527f5',4.0,'code');
INSERT INTO "grade_cells" VALUES('0cb77042f523499ebb102a1dffbd13ef',5.0,'markdown');
INSERT INTO "grade_cells" VALUES('09216dd601294fdebd9a05a1fdf4aa85',3.0,'code');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('0448cfc52e204dcc97301d793154389a','hw2','84456e94c45a4526b2c3326a8d896681',NULL);
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('ce29e2d75c3045c8b5d1237542fe9e2c');
INSERT INTO "solution_cells" VALUES('a9cf1bec02614ef6bd9ac70122528858');
INSERT INTO "solution_cells" VALUES('aad697b207a741ae930b1b8a671e67e0');
INSERT INTO "solution_cells" VALUES('5fea5a0c52d442fa94a3a225fe44d865');
INSERT INTO "solution_cells" VALUES('d4161834c6294e0f85582fbb94b09f68');
INSERT INTO "solution_cells" VALUES('a2696e617a9a423095bfeb66fceff0fb');
INSERT INTO "solution_cells" VALUES('b92d8989c8254cc0a084aa6f20d38766');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('20231234',NULL,NULL,NULL,'20231234');
INSERT INTO "student" VALUES('20235678',NULL,NULL,NULL,'20235678');
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('d1873f710b7547cbbb9b2b7c1158e3c7','84456e94c45a4526b2c3326a8d896681','20231234',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('b2655d1526b64791a8ca502aba274170','84456e94c45a4526b2c3326a8d896681','20235678',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('0768d0384a6b4aa09e0b05f76351a1ae','d1873f710b7547cbbb9b2b7c1158e3c7','0448cfc52e204dcc97301d793154389a',0,NULL);
INSERT INTO "submitted_notebook" VALUES('7663ebf0c9af4704a35406df71f3c675','b2655d1526b64791a8ca502aba274170','0448cfc52e204dcc97301d793154389a',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
CREATE INDEX by_grade ON grade (notebook_id);
CREATE INDEX by_comment ON comment (notebook_id);
CREATE INDEX by_submitted_notebook ON submitted_notebook (assignment_id);
CREATE INDEX by_submitted_assignment ON submitted_assignment (student_id);
COMMIT;
